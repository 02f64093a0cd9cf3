package io.millrace.planner.plan;

import java.util.List;

/**
 * Stands where a {@link Repartition} was cut out, and yields its rows.
 *
 * @param stage the earlier stage, whose root is that repartition
 */
public record Receive(int stage, Traits traits) implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
        return List.of();
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return this;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.receive(this);
    }
}
