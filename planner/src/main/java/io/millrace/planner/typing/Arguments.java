package io.millrace.planner.typing;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.expr.ValueText;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.Limit;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Types parameters and their values. A parameter has the type of what it is compared or computed with, or is cast to,
 * and elsewhere is a STRING. Its value means what it would as a literal, but that text may spell a value of any type.
 */
public final class Arguments {
    private static final Map<Class<?>, SqlType> SCALARS = Map.of(
            Boolean.class, SqlType.BOOLEAN,
            Integer.class, SqlType.INTEGER,
            Long.class, SqlType.BIGINT,
            Double.class, SqlType.DOUBLE,
            String.class, SqlType.STRING,
            LocalDate.class, SqlType.DATE,
            LocalTime.class, SqlType.TIME,
            Instant.class, SqlType.TIMESTAMP);

    private Arguments() {}

    /** A parameter in a place that calls for no type. */
    static Expr unplaced(Expression.Parameter node) {
        Object value = node.value();
        SqlType type = value == null ? SqlType.STRING : typeOf(value);
        return node.bound() ? Expr.Literal.of(value, type) : new Expr.Parameter(node.number() - 1, type, false);
    }

    /** Gives an operand the type that its place calls for, if it is a parameter. */
    static Expr placed(Expression written, Expr translated, SqlType type, boolean epochMillis) {
        if (!(written instanceof Expression.Parameter node)
                || !(TypeRules.isOrdered(type) || type.kind() == SqlType.Kind.BOOLEAN)) {
            return translated;
        }
        Expr.Parameter parameter = new Expr.Parameter(node.number() - 1, type, epochMillis);
        Object value = node.value();
        if (!node.bound()) {
            // A DOUBLE is never narrowed, so it keeps its type and the other operand is widened.
            return value instanceof Double && TypeRules.isNumber(type) ? translated : parameter;
        }
        if (value == null) {
            return Expr.Literal.of(null, type);
        }
        Object fitted = fit(value, parameter);
        if (fitted == null && value instanceof String text && !TypeRules.isTime(type)) {
            throw SqlException.at(node.span(), ErrorCode.INVALID_VALUE)
                    .because(
                            "parameter $%d must be %s, which %s is not",
                            node.number(), epochMillis ? SqlType.TIMESTAMP : type, EvaluationException.quote(text));
        }
        return fitted == null ? translated : Expr.Literal.of(fitted, type);
    }

    /** The value in the parameter's type; null if it takes another type to hold it, and so another plan. */
    public static @Nullable Object fit(Object value, Expr.Parameter parameter) {
        SqlType from = typeOf(value);
        SqlType to = parameter.type();
        try {
            if (value instanceof String text && parameter.epochMillis()) {
                return ((Instant) ValueText.parse(text, SqlType.TIMESTAMP)).toEpochMilli();
            }
            boolean converts = value instanceof String text
                    ? !(to.kind() == SqlType.Kind.DATE && Operators.hasTimeOfDay(text))
                    : from.equals(to)
                            || (TypeRules.isNumber(from) && !(value instanceof Double) && TypeRules.isNumber(to));
            return converts
                    ? Conversions.find(from, to, Expr.Cast.Mode.EXACT)
                            .orElseThrow()
                            .apply(value)
                    : null;
        } catch (EvaluationException unfit) {
            return null;
        }
    }

    public static SqlType typeOf(Object value) {
        if (value instanceof BigDecimal decimal) {
            if (decimal.scale() < 0 || Math.max(decimal.precision(), decimal.scale()) > Limit.MAX_NUMBER_LENGTH) {
                throw SqlException.of(ErrorCode.INVALID_VALUE).because("a parameter is out of range for DECIMAL");
            }
            return TypeRules.typeOf(decimal);
        }
        SqlType type = value instanceof ByteBuffer ? SqlType.BYTES : SCALARS.get(value.getClass());
        if (type == null) {
            throw new IllegalArgumentException(
                    "no parameter is a " + value.getClass().getName());
        }
        return type;
    }
}
