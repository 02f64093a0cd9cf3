package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.FIELD_NOT_FOUND;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Arithmetic;
import io.millrace.planner.expr.Expr.Comparison;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Types the operators, given operands that have been analysed. */
final class Operators {
    /** A chain of products or quotients gains digits at every step. */
    private static final int MAX_RESULT_PRECISION = 10 * TypeResolver.MAX_DECIMAL_PRECISION;

    private final KsqlRewrites ksql;

    Operators(KsqlRewrites ksql) {
        this.ksql = ksql;
    }

    Expr arithmetic(Arithmetic.Operator operator, Expr left, Expr right, Span span) {
        SqlType type = TypeRules.common(left.type(), right.type()).orElse(SqlType.BOOLEAN);
        if (type.kind() == Kind.NULL) {
            return Literal.of(null, type);
        }
        if (type.kind() == Kind.STRING && operator == Arithmetic.Operator.ADD) {
            return joined(left, right, type, ksql::added, span);
        }
        if (!TypeRules.isNumber(type)) {
            SqlException mismatch = mismatch(operator.symbol(), left, right, span);
            throw TypeRules.isTime(left.type())
                    ? mismatch.hint("Add or subtract an INTERVAL, or use DATE_DIFF.")
                    : mismatch;
        }
        if (type.kind() != Kind.DECIMAL) {
            return new Arithmetic(
                    operator,
                    Coercions.convert(left, type, span),
                    Coercions.convert(right, type, span),
                    type,
                    ksql.wraps());
        }
        DecimalType leftType = TypeRules.asDecimal(left.type().kind() == Kind.NULL ? type : left.type());
        DecimalType rightType = TypeRules.asDecimal(right.type().kind() == Kind.NULL ? type : right.type());
        DecimalType result = TypeRules.decimalResult(operator, leftType, rightType);
        if (result.precision() > MAX_RESULT_PRECISION) {
            throw SqlException.at(span, LIMIT_EXCEEDED)
                    .because("the result would need more than %d digits", MAX_RESULT_PRECISION)
                    .hint("CAST a part of the expression to a narrower DECIMAL.");
        }
        return new Arithmetic(
                operator,
                Coercions.convert(left, leftType, span),
                Coercions.convert(right, rightType, span),
                result,
                false);
    }

    Expr sign(boolean negative, Expr operand, Span span) {
        SqlType type = operand.type();
        if (!TypeRules.isNumber(type) && type.kind() != Kind.NULL) {
            throw SqlException.at(span, TYPE_MISMATCH).because("a sign needs a number, not %s", type);
        }
        if (!negative || type.kind() == Kind.NULL) {
            return operand;
        }
        SqlType factorType = type.kind() == Kind.DECIMAL ? new DecimalType(1, 0) : type;
        Expr factor = Coercions.convert(Literal.of(-1, SqlType.INTEGER), factorType, span);
        return new Arithmetic(Arithmetic.Operator.MULTIPLY, factor, operand, type, ksql.wraps());
    }

    Expr concat(Expr left, Expr right, Span span) {
        SqlType common = TypeRules.common(left.type(), right.type()).orElse(SqlType.BOOLEAN);
        SqlType type = common.kind() == Kind.NULL ? SqlType.STRING : common;
        if (type.kind() != Kind.STRING && type.kind() != Kind.BYTES) {
            throw mismatch("||", left, right, span).hint("CAST the operands to STRING.");
        }
        return joined(left, right, type, ksql::concatenated, span);
    }

    private static Expr joined(Expr left, Expr right, SqlType type, UnaryOperator<Expr> operand, Span span) {
        return new Arithmetic(
                Arithmetic.Operator.ADD,
                operand.apply(Coercions.convert(left, type, span)),
                operand.apply(Coercions.convert(right, type, span)),
                type,
                false);
    }

    Expr compare(Comparison.Operator operator, Expr first, Expr second, Span span) {
        boolean distinct = operator == Comparison.Operator.DISTINCT;
        if (!distinct) {
            ksql.checkComparable(first, span);
            ksql.checkComparable(second, span);
        }
        Expr right = Coercions.narrow(timeFromString(second, first.type(), span), first.type());
        Expr left = Coercions.narrow(timeFromString(first, right.type(), span), right.type());
        SqlType type = TypeRules.common(left.type(), right.type())
                .orElseThrow(
                        () -> mismatch(operator.symbol(), first, second, span).hint("CAST one side."));
        boolean equality =
                distinct || operator == Comparison.Operator.EQUAL || operator == Comparison.Operator.NOT_EQUAL;
        if (!equality && !TypeRules.isOrdered(type) && type.kind() != Kind.NULL) {
            throw mismatch(operator.symbol(), first, second, span).hint("Values of this type have no order.");
        }
        SqlType settled = type.kind() == Kind.NULL ? SqlType.BOOLEAN : type;
        Expr test = new Comparison(operator, operand(left, settled, span), operand(right, settled, span));
        return distinct ? test : ksql.comparison(test);
    }

    private static Expr operand(Expr value, SqlType common, Span span) {
        boolean comparable = (TypeRules.isInteger(value.type()) && TypeRules.isInteger(common))
                || (value.type().kind() == Kind.DECIMAL && common.kind() == Kind.DECIMAL);
        return comparable ? value : Coercions.convert(value, common, span);
    }

    private static Expr timeFromString(Expr value, SqlType other, Span span) {
        if (value.type().kind() != Kind.STRING || !TypeRules.isTime(other)) {
            return value;
        }
        boolean hasTimeOfDay = other.kind() == Kind.DATE
                && value instanceof Literal literal
                && literal.text() != null
                && hasTimeOfDay(literal.text());
        return Coercions.convert(value, hasTimeOfDay ? SqlType.TIMESTAMP : other, span);
    }

    static boolean hasTimeOfDay(String date) {
        return date.strip().length() > "yyyy-MM-dd".length();
    }

    Expr in(Expr value, List<Expr> items, IntFunction<Span> spans) {
        List<Expr> all = Stream.concat(
                        Stream.of(value), items.stream().map(item -> Coercions.narrow(item, value.type())))
                .toList();
        List<Expr> unified =
                Coercions.unify(all, spans, true, "the operands of IN").values();
        return ksql.comparison(new Expr.In(unified.get(0), List.copyOf(unified.subList(1, unified.size()))));
    }

    static Expr subscript(Expr base, Expr index, Span baseSpan, Span indexSpan) {
        if (base.type() instanceof MapType map) {
            return new Expr.Subscript(base, Coercions.assign(Coercions.narrow(index, map.key()), map.key(), indexSpan));
        }
        if (base.type() instanceof ArrayType) {
            SqlType position = index.type().kind() == Kind.INTEGER ? SqlType.INTEGER : SqlType.BIGINT;
            return new Expr.Subscript(base, Coercions.assign(index, position, indexSpan));
        }
        SqlException mismatch = SqlException.at(baseSpan, TYPE_MISMATCH)
                .because("a subscript needs an ARRAY or a MAP, not %s", base.type());
        throw base.type() instanceof StructType ? mismatch.hint("Read a field with ->.") : mismatch;
    }

    static Expr field(Expr base, Identifier name) {
        if (!(base.type() instanceof StructType struct)) {
            throw SqlException.at(name.span(), TYPE_MISMATCH).because("-> needs a STRUCT, not %s", base.type());
        }
        int position = struct.names().indexOf(name.name());
        if (position < 0) {
            throw SqlException.at(name.span(), FIELD_NOT_FOUND)
                    .because("%s has no field %s", struct, name.name())
                    .suggest(name.name(), struct.names());
        }
        return new Expr.Field(base, position);
    }

    Expr cast(Expr value, SqlType target, Span span) {
        Optional<Conversions.Conversion> conversion = Conversions.find(value.type(), target, ksql.castMode());
        if (conversion.isEmpty()) {
            SqlException refusal = SqlException.at(span, TYPE_MISMATCH)
                    .because("there is no cast from %s to %s", value.type(), target);
            throw switch (value.type().kind() + " to " + target.kind()) {
                case "BIGINT to TIMESTAMP" -> refusal.hint("Use FROM_UNIXTIME.");
                case "TIMESTAMP to BIGINT" -> refusal.hint("Use UNIX_TIMESTAMP.");
                case "BYTES to STRING" -> refusal.hint("Use FROM_BYTES.");
                default -> refusal;
            };
        }
        if (value.type().equals(target)) {
            return value;
        }
        Expr cast = ksql.contained(new Expr.Cast(value, target, ksql.castMode()));
        try {
            return value instanceof Literal literal
                    ? Literal.of(conversion.get().applyNullable(literal.value()), target)
                    : cast;
        } catch (EvaluationException unfit) {
            // A written cast fails when it is evaluated, which a CASE may prevent.
            return cast;
        }
    }

    private static SqlException mismatch(String operator, Expr left, Expr right, Span span) {
        return SqlException.at(span, TYPE_MISMATCH)
                .because("%s does not apply to %s and %s", operator, left.type(), right.type());
    }
}
