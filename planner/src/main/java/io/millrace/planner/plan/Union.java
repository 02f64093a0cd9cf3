package io.millrace.planner.plan;

import java.util.List;

/**
 * All the rows of its inputs, which have the same types, key and number of partitions. They are all streams, or all
 * tables that have no key in common.
 */
public record Union(List<PlanNode> inputs) implements PlanNode {
    @Override
    public Traits traits() {
        Traits first = inputs.get(0).traits();
        Partitioning placed = first.partitioning();
        boolean alike = placed.hash() != Partitioning.Hash.UNKNOWN
                && inputs.stream()
                        .skip(1)
                        .allMatch(input -> input.traits().partitioning().equals(placed));
        return alike
                ? first
                : new Traits(first.schema(), first.key(), first.table(), Partitioning.arbitrary(placed.partitions()));
    }

    @Override
    public boolean hasOwnClock() {
        return true;
    }

    @Override
    public PlanNode withInputs(List<PlanNode> others) {
        return new Union(List.copyOf(others));
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.union(this);
    }
}
