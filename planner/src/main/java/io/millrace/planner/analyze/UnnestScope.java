package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Unnest;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.SqlException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What SELECT sees in a query that does not aggregate: the sources' columns, and one element of each call of a table
 * function. It collects the calls as it meets them, so {@link #node} comes last.
 */
final class UnnestScope implements Scope {
    private final PlanNode input;
    private final Traits traits;
    private final Rows rows;
    private final Map<Expr, ColumnRef> elements = new LinkedHashMap<>();

    UnnestScope(PlanNode input, Rows rows) {
        this.input = input;
        this.traits = input.traits();
        this.rows = rows;
    }

    PlanNode node() {
        return elements.isEmpty() ? input : new Unnest(input, List.copyOf(elements.keySet()));
    }

    @Override
    public @Nullable Expr intercept(Expression expression) {
        if (!(expression instanceof Expression.Call call)
                || !rows.analyzer().isTableFunction(call.name().name())) {
            return rows.scope().intercept(expression);
        }
        if (traits.table()) {
            throw SqlException.at(call.span(), INVALID_QUERY)
                    .because(
                            "%s needs a stream, because a table has only one row for each key",
                            call.name().name());
        }
        int next = traits.schema().size() + elements.size();
        return elements.computeIfAbsent(
                rows.analyzer().tableFunction(call, rows.scope()),
                array -> new ColumnRef(next, Unnest.elementType(array)));
    }

    @Override
    public Expr column(Expression.Column column) {
        return rows.scope().column(column);
    }

    @Override
    public Collection<String> columnNames() {
        return rows.scope().columnNames();
    }

    @Override
    public boolean isEpochMillis(Expression.Column column) {
        return rows.scope().isEpochMillis(column);
    }
}
