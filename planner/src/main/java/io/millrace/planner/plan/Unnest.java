package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns each row of a stream into as many as its longest array has elements. The output is the input's columns, then
 * one element of each array, which is NULL once that array has run out. It drops tombstones.
 */
public record Unnest(PlanNode input, List<Expr> arrays) implements PlanNode {
    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<Column> schema = new ArrayList<>(below.schema());
        for (int index = 0; index < arrays.size(); index++) {
            schema.add(new Column("$ELEMENT" + (index + 1), elementType(arrays.get(index))));
        }
        return new Traits(List.copyOf(schema), below.key(), false, below.partitioning());
    }

    public static SqlType elementType(Expr array) {
        return ((SqlType.ArrayType) array.type()).element();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Unnest(inputs.get(0), arrays);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.unnest(this);
    }
}
