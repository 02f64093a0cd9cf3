package io.millrace.planner.plan;

import java.util.List;

/**
 * Moves rows through an internal topic, placed as {@code partitioning} says. It drops nothing. In a staged
 * plan it is the root of the sending stage.
 */
public record Repartition(PlanNode input, Partitioning partitioning) implements PlanNode {
    /** In a pull query: brings rows from where they are read to the node that was asked, with no topic between. */
    public static Repartition gather(PlanNode input) {
        return new Repartition(input, Partitioning.arbitrary(0));
    }

    public boolean gathers() {
        return partitioning.partitions() == 0;
    }

    @Override
    public Traits traits() {
        Traits below = input.traits();
        return new Traits(below.schema(), below.key(), below.table(), partitioning);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Repartition(inputs.get(0), partitioning);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.repartition(this);
    }
}
