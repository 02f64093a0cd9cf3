package io.millrace.planner.rule;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Union;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Has each task of a join read every partition of a global table. It runs last, when the columns are settled. */
final class CopyGlobalTables implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        return node instanceof Join join
                        && join.supply() == Join.Supply.COPIED
                        && join.right().walk().noneMatch(Union.class::isInstance)
                ? Optional.of(join.withInputs(List.of(join.left(), copied(join.right()))))
                : Optional.empty();
    }

    /** {@link Stage#partitionsRead} tells the scans apart by identity. */
    private static PlanNode copied(PlanNode node) {
        if (!(node instanceof Scan scan)) {
            return node.withInputs(List.of(copied(node.inputs().get(0))));
        }
        Traits traits = scan.traits();
        int partitions = traits.partitioning().partitions();
        Traits anywhere = new Traits(traits.schema(), traits.key(), true, Partitioning.arbitrary(partitions));
        return new Union(Stream.<PlanNode>generate(() -> scan.reading(scan.reads(), scan.time(), anywhere))
                .limit(partitions)
                .toList());
    }
}
