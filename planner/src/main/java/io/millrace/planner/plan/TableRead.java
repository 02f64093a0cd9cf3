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
 * @param keys constant expressions of the key columns' types, one list per row to look up; null to scan
 * @param minWindowStart inclusive
 * @param maxWindowStart inclusive
 */
public record TableRead(
        String table, @Nullable List<List<Expr>> keys, long minWindowStart, long maxWindowStart, Traits traits)
        implements PlanNode {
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
