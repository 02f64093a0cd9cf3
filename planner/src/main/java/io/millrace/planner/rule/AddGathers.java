package io.millrace.planner.rule;

import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.Unnest;
import java.util.Optional;

/** Marks where the rows of a pull query must come together. All that works row by row stays where they are read. */
final class AddGathers implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (node instanceof Repartition
                || staysWithData(node)
                || node.inputs().stream().noneMatch(AddGathers::staysWithData)) {
            return Optional.empty();
        }
        return Optional.of(node.withInputs(node.inputs().stream()
                .map(input -> staysWithData(input) ? Repartition.gather(input) : input)
                .toList()));
    }

    private static boolean staysWithData(PlanNode node) {
        return (node instanceof Filter || node instanceof Project || node instanceof Unnest)
                ? staysWithData(node.inputs().get(0))
                : node instanceof TableRead || node instanceof Scan;
    }
}
