package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the current rows of a table from the committed state of the query that keeps it.
 *
 * <p>The columns are the table's keys, then WINDOWSTART and WINDOWEND if it is windowed, then its other columns,
 * then ROWTIME. The keys and bounds only narrow the read; the whole WHERE clause is still applied above it.
 *
 * @param keys constant expressions of the key columns' types: each list is a key to look up, or its leading columns.
 *     All are equally long. Null for any key
 * @param bounds each is {@code >=}, {@code <=} or LIKE, of a column and a constant of its type. The column is
 *     WINDOWSTART, or the first key column that {@code keys} leaves open
 */
public record TableRead(String table, @Nullable List<List<Expr>> keys, List<Expr> bounds, Traits traits)
        implements PlanNode {
    /** How many key columns the table has, without its window's bounds. */
    public int keyWidth() {
        return traits.partitioning().columns().size();
    }

    public boolean isWindowed() {
        return traits.key().size() > keyWidth();
    }

    /** Whether it knows whole keys. */
    public boolean isLookup() {
        return keys != null && (keys.isEmpty() || keys.get(0).size() == keyWidth());
    }

    public List<Expr> boundsOn(int column) {
        return bounds.stream().filter(bound -> bound.columns().get(column)).toList();
    }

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
        return visitor.tableRead(this);
    }
}
