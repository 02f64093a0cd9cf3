package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.plan.SortKey;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Analyses ORDER BY lists. */
final class SortKeys {
    private static final int MAX_KEYS = 100;

    private SortKeys() {}

    /** One item, before its value has a column. */
    record Key(Expr value, boolean descending, boolean nullsFirst) {
        SortKey in(Widening rows) {
            return new SortKey(rows.column(value), descending, nullsFirst);
        }

        Key rebound(UnaryOperator<Expr> moved) {
            return new Key(moved.apply(value), descending, nullsFirst);
        }
    }

    /** As in Postgres, NULL counts as greater than any value unless NULLS FIRST or LAST is written. */
    static List<Key> analyze(List<io.millrace.sql.ast.SortKey> written, Function<Expression, Expr> analyzer) {
        List<Key> keys = new ArrayList<>();
        for (var key : written) {
            Span span = key.expression().span();
            if (keys.size() == MAX_KEYS) {
                throw SqlException.at(span, ErrorCode.LIMIT_EXCEEDED)
                        .because("ORDER BY takes at most %d expressions", MAX_KEYS);
            }
            Expr value = analyzer.apply(key.expression());
            if (!TypeRules.isOrdered(value.type()) && value.type().kind() != SqlType.Kind.BOOLEAN) {
                throw SqlException.at(span, ErrorCode.TYPE_MISMATCH)
                        .because("values of type %s have no order", value.type());
            }
            keys.add(new Key(
                    value,
                    key.descending(),
                    key.nulls() == null ? key.descending() : key.nulls() == io.millrace.sql.ast.SortKey.Nulls.FIRST));
        }
        return List.copyOf(keys);
    }
}
