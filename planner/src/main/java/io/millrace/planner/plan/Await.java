package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.List;

/** Adds to each row of a stream the values of expressions that wait for futures. Rows keep their order. */
public record Await(PlanNode input, List<Expr> expressions) implements PlanNode {
    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<SqlType.Column> schema = new ArrayList<>(below.schema());
        expressions.forEach(
                expression -> schema.add(new SqlType.Column("$AWAITED_" + schema.size(), expression.type())));
        return new Traits(List.copyOf(schema), below.key(), false, below.partitioning());
    }

    @Override
    public boolean isDeterministic() {
        return false;
    }

    @Override
    public boolean hasOwnClock() {
        return true;
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Await(inputs.get(0), expressions);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.await(this);
    }
}
