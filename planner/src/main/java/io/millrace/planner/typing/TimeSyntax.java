package io.millrace.planner.typing;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns the syntax that SQL has for times into calls of functions. An INTERVAL is only ever a literal, not a type. */
public record TimeSyntax(Functions functions) {
    private static final Map<String, SqlType> CURRENT =
            Map.of("CURRENT_TIMESTAMP", SqlType.TIMESTAMP, "CURRENT_DATE", SqlType.DATE, "CURRENT_TIME", SqlType.TIME);

    /** Adds or subtracts an interval. A BIGINT counts as milliseconds since 1970, as ROWTIME does. */
    Expr shifted(Expr time, Expression.IntervalLiteral interval, boolean back, Span span) {
        long months = back ? -interval.months() : interval.months();
        Expr millis = Literal.of(back ? -interval.millis() : interval.millis(), SqlType.BIGINT);
        Expr unit = Literal.of(TimeUnit.MILLISECONDS.name(), SqlType.STRING);
        Kind kind = time.type().kind();
        if (kind == Kind.TIME) {
            return call("TIMEADD", SqlType.TIME, unit, millis, time);
        }
        if (kind == Kind.BIGINT) {
            Expr moved = months == 0
                    ? time
                    : call(
                            "UNIX_TIMESTAMP",
                            SqlType.BIGINT,
                            plusMonths(call("FROM_UNIXTIME", SqlType.TIMESTAMP, time), months));
            return new Expr.Arithmetic(Expr.Arithmetic.Operator.ADD, moved, millis, SqlType.BIGINT, false);
        }
        return call(
                "TIMESTAMPADD",
                SqlType.TIMESTAMP,
                unit,
                millis,
                plusMonths(Coercions.assign(time, SqlType.TIMESTAMP, span), months));
    }

    private Expr plusMonths(Expr timestamp, long months) {
        return months == 0
                ? timestamp
                : call("ADD_MONTHS", SqlType.TIMESTAMP, timestamp, Literal.of(months, SqlType.BIGINT));
    }

    /** What the clocks of a zone show at a timestamp. */
    Expr inZone(Expr timestamp, String zone, Span span) {
        try {
            return call(
                    "CONVERT_TZ",
                    SqlType.TIMESTAMP,
                    Coercions.assign(timestamp, SqlType.TIMESTAMP, span),
                    Literal.of("UTC", SqlType.STRING),
                    Literal.of(ZoneId.of(zone).getId(), SqlType.STRING));
        } catch (DateTimeException unknown) {
            throw SqlException.at(span, ErrorCode.INVALID_VALUE)
                    .because("there is no time zone '%s'", zone)
                    .hint("Write one as 'Europe/Oslo' or '+02:00'.");
        }
    }

    /** The value of CURRENT_DATE and the like; null for any other name. */
    @Nullable
    Expr current(String name) {
        SqlType type = CURRENT.get(name);
        if (type == null) {
            return null;
        }
        Expr now = call("NOW", SqlType.TIMESTAMP);
        return type.equals(now.type()) ? now : new Expr.Cast(now, type, Expr.Cast.Mode.CHECKED);
    }

    /** An interval where a fixed length is wanted. */
    public static long millis(Expression.IntervalLiteral interval) {
        if (interval.months() != 0) {
            throw SqlException.at(interval.span(), ErrorCode.INVALID_VALUE)
                    .because("months and years have no fixed length")
                    .hint("Give the length in days.");
        }
        return interval.millis();
    }

    private Expr call(String name, SqlType type, Expr... arguments) {
        Overload overload = functions.overloads(name).stream()
                .filter(form -> form.takes(arguments.length))
                .findFirst()
                .orElseThrow();
        return new Expr.Call(
                name,
                overload.signature(),
                List.of(arguments),
                type,
                !overload.declared().deterministic());
    }
}
