package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A stream as a table that only grows. The output is the input's columns, then a number that tells the row from the
 * others of its group. Those are the key. It stores nothing but the last number.
 */
public record Numbered(PlanNode input, List<Integer> groupBy) implements PlanNode, Grouping {
    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<SqlType.Column> schema = new ArrayList<>(below.schema());
        List<Integer> key = new ArrayList<>(groupBy);
        key.add(schema.size());
        schema.add(new SqlType.Column("$ARRIVAL", SqlType.BIGINT));
        return new Traits(List.copyOf(schema), List.copyOf(key), true, placementByGroup(below));
    }

    @Override
    public BitSet reads() {
        BitSet columns = new BitSet();
        groupBy.forEach(columns::set);
        return columns;
    }

    @Override
    public PlanNode rebound(PlanNode other, UnaryOperator<Integer> moved) {
        return new Numbered(other, groupBy.stream().map(moved).toList());
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Numbered(inputs.get(0), groupBy);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.numbered(this);
    }
}
