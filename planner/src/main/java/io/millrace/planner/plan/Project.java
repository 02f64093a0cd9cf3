package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType.Column;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Computes a new row from each input row. Of a tombstone it computes only the new key columns and the plain copies
 * that need nothing but the old key; the rest are NULL.
 */
public record Project(PlanNode input, List<Expr> expressions, List<String> names, List<Integer> key)
        implements PlanNode {
    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<Column> schema = IntStream.range(0, names.size())
                .mapToObj(column ->
                        new Column(names.get(column), expressions.get(column).type()))
                .toList();
        List<Integer> placing = below.partitioning().columns().stream()
                .map(column -> expressions.indexOf(
                        new Expr.ColumnRef(column, below.schema().get(column).type())))
                .toList();
        Partitioning partitioning = placing.contains(-1)
                ? Partitioning.arbitrary(below.partitioning().partitions())
                : below.partitioning().withColumns(placing);
        return new Traits(schema, key, below.table(), partitioning);
    }

    @Override
    public boolean isDeterministic() {
        return expressions.stream().allMatch(Expr::isDeterministic);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Project(inputs.get(0), expressions, names, key);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.project(this);
    }
}
