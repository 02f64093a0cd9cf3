package io.millrace.sql;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceLexer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.Token;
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

    /**
     * How a text uses parameters.
     *
     * @param highest 0 if it has none
     * @param rowCounts the numbers of those after LIMIT or OFFSET, whose values become part of a plan
     */
    public record Usage(int highest, Set<Integer> rowCounts) {
        public static Usage in(String script) {
            Source source = new Source(script);
            int highest = 0;
            Set<Integer> rowCounts = new HashSet<>();
            boolean counts = false;
            for (Token token = source.next(); token.getType() != Token.EOF; token = source.next()) {
                if (token.getType() == MillraceLexer.PARAMETER) {
                    int number = new Parameters(List.of(), false)
                            .at(token.getText(), source.span(token))
                            .number();
                    highest = Math.max(highest, number);
                    if (counts) {
                        rowCounts.add(number);
                    }
                }
                counts = token.getType() == MillraceLexer.LIMIT || token.getType() == MillraceLexer.OFFSET;
            }
            return new Usage(highest, rowCounts);
        }
    }

    /** The value of a parameter after LIMIT or OFFSET. */
    int count(String text, Span span) {
        Expression.Parameter parameter = at(text, span);
        String digits = bound ? String.valueOf(parameter.value()).strip() : "0";
        if (!digits.matches("[0-9]{1,10}") || Long.parseLong(digits) > Integer.MAX_VALUE) {
            throw SqlException.at(span, ErrorCode.INVALID_VALUE)
                    .because(
                            "parameter $%d must be a whole number from 0 to %d", parameter.number(), Integer.MAX_VALUE);
        }
        return Integer.parseInt(digits);
    }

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
