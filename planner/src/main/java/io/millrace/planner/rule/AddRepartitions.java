package io.millrace.planner.rule;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.StreamTableJoin;
import io.millrace.planner.plan.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Moves rows wherever an operator needs them together and its input does not promise that. */
final class AddRepartitions implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (node instanceof Aggregate aggregate && aggregate.phase() != Aggregate.Phase.PARTIAL) {
            return group(aggregate);
        }
        return node instanceof StreamTableJoin join ? align(join) : Optional.empty();
    }

    /** Rows that agree in all grouping columns agree in any of them, so any hash of some of them will do. */
    private static Optional<PlanNode> group(Aggregate aggregate) {
        Partitioning has = aggregate.input().traits().partitioning();
        List<Integer> groupBy = aggregate.groupBy();
        // Kafka scatters records that have no key, which matters when they form a group. A table has none.
        boolean splitsNullGroup = has.keyFormat() != null
                && !aggregate.dropsNullKeys()
                && !aggregate.input().traits().table();
        boolean together = !has.columns().isEmpty() && groupBy.containsAll(has.columns()) && !splitsNullGroup;
        if (has.partitions() == 1 || together) {
            return Optional.empty();
        }
        Partitioning needs =
                new Partitioning(groupBy.isEmpty() ? 1 : has.partitions(), groupBy, null, Partitioning.Hash.MURMUR2);
        return Optional.of(aggregate.withInputs(List.of(new Repartition(aggregate.input(), needs))));
    }

    /** The table stays where it is. Both sides must then be placed by the same hash of the same bytes. */
    private static Optional<PlanNode> align(StreamTableJoin join) {
        Partitioning table = join.table().traits().partitioning();
        Partitioning has = join.stream().traits().partitioning();
        Partitioning needs =
                new Partitioning(table.partitions(), join.streamKey(), table.keyFormat(), Partitioning.Hash.MURMUR2);
        boolean single = table.partitions() == 1;
        boolean keyedAlike =
                has.columns().equals(needs.columns()) && Objects.equals(has.keyFormat(), needs.keyFormat());
        if (has.partitions() != needs.partitions() || !(single || keyedAlike)) {
            return Optional.of(join.withInputs(List.of(new Repartition(join.stream(), needs), join.table())));
        }
        if (single || (has.hash() == Partitioning.Hash.MURMUR2 && table.hash() == Partitioning.Hash.MURMUR2)) {
            return Optional.empty();
        }
        return Optional.of(join.withInputs(List.of(verified(join.stream()), verified(join.table()))));
    }

    /** Has the scan that the node's partitioning comes from check that its keys are placed by murmur2. */
    private static PlanNode verified(PlanNode node) {
        Traits traits = node.traits();
        Partitioning has = traits.partitioning();
        if (has.hash() == Partitioning.Hash.MURMUR2) {
            return node;
        }
        if (node instanceof Scan scan) {
            Partitioning checked =
                    new Partitioning(has.partitions(), has.columns(), has.keyFormat(), Partitioning.Hash.MURMUR2);
            return new Scan(
                    scan.source(),
                    scan.topic(),
                    scan.layout(),
                    scan.reads(),
                    scan.time(),
                    scan.fromBeginning(),
                    true,
                    new Traits(traits.schema(), traits.key(), traits.table(), checked));
        }
        List<PlanNode> inputs = new ArrayList<>(node.inputs());
        inputs.set(0, verified(inputs.get(0)));
        return node.withInputs(inputs);
    }
}
