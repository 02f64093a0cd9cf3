package io.millrace.planner.plan;

import java.util.List;

/**
 * Stores a table's current rows, so that they can be read, and so that each change knows the row it replaces.
 *
 * @param ttlMillis the event time after its last change at which a row is deleted; 0 for never
 */
public record Materialize(PlanNode input, long ttlMillis) implements PlanNode {
    public Materialize(PlanNode input) {
        this(input, 0);
    }

    @Override
    public Traits traits() {
        return input.traits();
    }

    @Override
    public boolean goesByTime() {
        return ttlMillis > 0;
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Materialize(inputs.get(0), ttlMillis);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.materialize(this);
    }
}
