package io.millrace.sql;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code $1}, {@code $2} and so on stand for in a query.
 *
 * @param values boxed scalars
 * @param bound false while the query is only prepared. The values are then examples of the types to come, and may be
 *     missing
 */
public record Parameters(List<? extends @Nullable Object> values, boolean bound) {
    public static final Parameters NONE = new Parameters(List.of(), true);

    /** As in the Postgres protocol. */
    private static final int MOST = 65_535;

    Expression.Parameter at(String text, Span span) {
        int number = text.length() > ("$" + MOST).length() ? 0 : Integer.parseInt(text.substring(1));
        if (number < 1 || number > MOST) {
            throw SqlException.at(span, ErrorCode.INVALID_LITERAL).because("parameters go from $1 to $%d", MOST);
        }
        if (bound && number > values.size()) {
            throw SqlException.at(span, ErrorCode.INVALID_VALUE)
                    .because("parameter $%d has no value", number)
                    .hint("Only a SELECT takes parameters. Send their values in the request's 'parameters' array.");
        }
        return new Expression.Parameter(number, bound, number > values.size() ? null : values.get(number - 1), span);
    }
}
