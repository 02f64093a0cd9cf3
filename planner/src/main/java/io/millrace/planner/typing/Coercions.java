package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.INVALID_VALUE;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Cast.Mode;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.expr.ValueText;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conversions that need no CAST. Those of literals happen here, so that a bad one is refused at once. */
final class Coercions {
    private Coercions() {}

    /** Spells out a conversion that the caller knows to be allowed. */
    static Expr convert(Expr value, SqlType target, Span span) {
        if (value.type().equals(target)) {
            return value;
        }
        if (value instanceof Literal literal) {
            try {
                return Literal.of(converted(literal, target), target);
            } catch (EvaluationException unfit) {
                throw SqlException.at(span, INVALID_VALUE).because("%s", unfit.getMessage());
            }
        }
        if (value instanceof Expr.Construct construct
                && !(target instanceof StructType)
                && value.type().kind() == target.kind()) {
            List<Expr> parts = construct.parts();
            return new Expr.Construct(
                    IntStream.range(0, parts.size())
                            .mapToObj(at -> convert(parts.get(at), partType(construct, at, target), span))
                            .toList(),
                    target);
        }
        return new Expr.Cast(value, target, Mode.EXACT);
    }

    private static @Nullable Object converted(Literal literal, SqlType target) {
        return Conversions.find(literal.type(), target, Mode.EXACT)
                .orElseThrow()
                .applyNullable(literal.value());
    }

    /** Brings a value to the type of a column. */
    static Expr assign(Expr value, SqlType target, Span span) {
        return assign(value, target, span, false);
    }

    /** With {@code dropsFields}, a struct may have fields that the column lacks. */
    static Expr assign(Expr value, SqlType target, Span span, boolean dropsFields) {
        if (!isAssignable(value.type(), target, dropsFields)) {
            SqlException mismatch = SqlException.at(span, TYPE_MISMATCH)
                    .because("expected %s, but the value is %s", target, value.type());
            throw Conversions.find(value.type(), target, Mode.CHECKED).isPresent()
                    ? mismatch.hint("CAST converts it, but may lose part of it.")
                    : mismatch;
        }
        return convert(value, target, span);
    }

    private static boolean isAssignable(SqlType from, SqlType to, boolean dropsFields) {
        if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return isAssignable(source.element(), target.element(), dropsFields);
        }
        if (from instanceof MapType source && to instanceof MapType target) {
            return isAssignable(source.key(), target.key(), dropsFields)
                    && isAssignable(source.value(), target.value(), dropsFields);
        }
        if (from instanceof StructType source && to instanceof StructType target) {
            return source.fields().stream()
                    .allMatch(field -> fieldType(target, field.name())
                            .map(type -> isAssignable(field.type(), type, dropsFields))
                            .orElse(dropsFields));
        }
        return (from.kind() == Kind.STRING && TypeRules.isWrittenAsString(to))
                || TypeRules.common(from, to)
                        .filter(common -> common.kind() == to.kind())
                        .isPresent();
    }

    private static Optional<SqlType> fieldType(StructType struct, String name) {
        return struct.fields().stream()
                .filter(field -> field.name().equals(name))
                .map(Column::type)
                .findFirst();
    }

    /** Gives a numeric literal the type of what it is compared with, if that loses nothing. */
    static Expr narrow(Expr value, SqlType other) {
        if (value instanceof Literal literal
                && TypeRules.isNumber(literal.type())
                && literal.type().kind() != Kind.DOUBLE
                && TypeRules.isNumber(other)) {
            try {
                return Literal.of(converted(literal, other), other);
            } catch (EvaluationException unfit) {
                return value;
            }
        }
        return value;
    }

    /** Values of one type. */
    record Unified(List<Expr> values, SqlType type) {}

    /**
     * Brings values to their common type.
     *
     * @param adaptsLiterals whether a literal turns from or into text to suit the values before it
     * @param what names the values in an error
     */
    static Unified unify(List<Expr> values, IntFunction<Span> spans, boolean adaptsLiterals, String what) {
        SqlType type = SqlType.NULL;
        List<Expr> adapted = new ArrayList<>();
        for (Expr value : values) {
            Span span = spans.apply(adapted.size());
            Expr next = adaptsLiterals ? adapt(value, type, span) : value;
            SqlType before = type;
            type = TypeRules.common(before, next.type())
                    .orElseThrow(() -> SqlException.at(span, TYPE_MISMATCH)
                            .because("%s must have a common type, but %s follows %s", what, next.type(), before)
                            .hint("Add a CAST."));
            adapted.add(next);
        }
        for (int at = 0; at < adapted.size(); at++) {
            adapted.set(at, convert(adapted.get(at), type, spans.apply(at)));
        }
        return new Unified(List.copyOf(adapted), type);
    }

    private static Expr adapt(Expr value, SqlType towards, Span span) {
        if (value instanceof Expr.Construct construct && construct.type().kind() == towards.kind()) {
            List<Expr> parts = IntStream.range(0, construct.parts().size())
                    .mapToObj(at -> adapt(construct.parts().get(at), partType(construct, at, towards), span))
                    .toList();
            return parts.equals(construct.parts()) ? construct : Constructors.retype(construct, parts, span);
        }
        if (!(value instanceof Literal literal) || literal.text() == null) {
            return value;
        }
        if (literal.type().kind() != Kind.STRING) {
            boolean spelt = TypeRules.isNumber(literal.type()) || literal.type().kind() == Kind.BOOLEAN;
            return spelt && towards.kind() == Kind.STRING ? convert(literal, towards, span) : literal;
        }
        String text = literal.text().trim();
        if (TypeRules.isNumber(towards)) {
            return narrow(
                    number(text, span),
                    text.chars().allMatch(c -> c == '-' || Character.isDigit(c)) ? towards : SqlType.NULL);
        }
        if (towards.kind() == Kind.BOOLEAN
                && Stream.of("true", "false", "yes", "no").noneMatch(word -> ValueText.abbreviates(text, word))) {
            throw SqlException.at(span, INVALID_VALUE)
                    .because("%s is not a valid BOOLEAN", EvaluationException.quote(text));
        }
        return towards.kind() == Kind.BOOLEAN || TypeRules.isWrittenAsString(towards)
                ? convert(literal, towards, span)
                : literal;
    }

    private static Literal number(String text, Span span) {
        int most = TypeResolver.MAX_DECIMAL_PRECISION;
        try {
            BigDecimal number = (BigDecimal) ValueText.parse(text, new DecimalType(most, 0));
            BigDecimal plain = Conversions.fit(
                    number, new DecimalType(most, Math.min(most, Math.max(0, number.scale()))), Mode.EXACT);
            return Literal.of(plain, TypeRules.typeOf(plain));
        } catch (EvaluationException malformed) {
            throw SqlException.at(span, INVALID_VALUE)
                    .because("%s is not a valid number", EvaluationException.quote(text));
        }
    }

    /** The type that a container of the constructor's kind has for one of its parts. */
    private static SqlType partType(Expr.Construct construct, int position, SqlType container) {
        if (container instanceof MapType map) {
            return position % 2 == 0 ? map.key() : map.value();
        }
        if (container instanceof StructType struct) {
            String name = ((StructType) construct.type()).fields().get(position).name();
            return fieldType(struct, name).orElse(SqlType.NULL);
        }
        return ((ArrayType) container).element();
    }
}
