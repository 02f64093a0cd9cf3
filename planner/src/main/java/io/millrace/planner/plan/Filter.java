package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import java.util.List;

/**
 * Keeps the rows for which the condition is true. On a stream it drops tombstones. On a table it deletes a row that
 * stops matching, so the nearest stateful node below must be an {@link Aggregate} or a {@link Materialize}, which
 * know the row that a change replaces.
 *
 * @param blind whether it does without that, and deletes every row of a table that does not match
 */
public record Filter(PlanNode input, Expr condition, boolean blind) implements PlanNode {
    public Filter(PlanNode input, Expr condition) {
        this(input, condition, false);
    }

    @Override
    public Traits traits() {
        return input.traits();
    }

    @Override
    public boolean isDeterministic() {
        return condition.isDeterministic();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Filter(inputs.get(0), condition, blind);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.filter(this);
    }
}
