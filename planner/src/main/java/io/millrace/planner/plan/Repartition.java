package io.millrace.planner.plan;

import java.util.List;

/**
 * Moves rows through an internal topic, placed as {@code partitioning} says. It drops nothing. In a staged
 * plan it is the root of the sending stage.
 */
public record Repartition(PlanNode input, Partitioning partitioning) implements PlanNode {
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
