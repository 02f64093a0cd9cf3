package io.millrace.planner.rule;

import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import java.util.List;
import java.util.Optional;

/** Stores a table's rows below an operator that must know which row a change replaces, or whose rows are pulled. */
final class MaterializeTables implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        return lacksReplacedRows(node) ? Optional.of(materialized(node)) : Optional.empty();
    }

    static boolean lacksReplacedRows(PlanNode node) {
        if (!(node instanceof Filter || node instanceof Grouping || node instanceof Changes || node instanceof Sink)) {
            return false;
        }
        PlanNode below = node.inputs().get(0);
        while (below instanceof Filter || below instanceof Project || below instanceof Repartition) {
            below = below.inputs().get(0);
        }
        return forgetsRows(below) && below.traits().table();
    }

    private static boolean forgetsRows(PlanNode node) {
        return node instanceof Scan || node instanceof Join;
    }

    private static PlanNode materialized(PlanNode node) {
        return forgetsRows(node)
                ? new Materialize(node)
                : node.withInputs(List.of(materialized(node.inputs().get(0))));
    }
}
