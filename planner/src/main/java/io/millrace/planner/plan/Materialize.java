package io.millrace.planner.plan;

import java.util.List;

/** Stores a table's current rows, so that they can be read, and so that each change knows the row it replaces. */
public record Materialize(PlanNode input) implements PlanNode {
    @Override
    public Traits traits() {
        return input.traits();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Materialize(inputs.get(0));
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.materialize(this);
    }
}
