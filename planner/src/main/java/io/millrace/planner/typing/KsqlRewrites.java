package io.millrace.planner.typing;

import static io.millrace.sql.error.ErrorCode.TYPE_MISMATCH;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Cast.Mode;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.planner.expr.TypeRules;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Every place where an expression means something else under {@code ksql} semantics. Each method takes the standard
 * meaning and returns the one to use, so nothing after analysis knows of the setting.
 */
final class KsqlRewrites {
    private final boolean enabled;

    KsqlRewrites(Semantics semantics) {
        enabled = semantics == Semantics.KSQL;
    }

    /** Integers wrap round instead of failing. */
    boolean wraps() {
        return enabled;
    }

    /** INSERT VALUES ignores the fields of a struct that its column lacks. */
    boolean dropsUnknownFields() {
        return enabled;
    }

    Mode castMode() {
        return enabled ? Mode.WRAPPING : Mode.CHECKED;
    }

    /** A comparison or IN is false, not NULL, when an operand is NULL. */
    Expr comparison(Expr test) {
        return enabled ? new Expr.IsTrue(test) : test;
    }

    /** A bare NULL may not be compared. */
    void checkComparable(Expr operand, Span span) {
        if (enabled && operand.type().kind() == Kind.NULL) {
            throw SqlException.at(span, TYPE_MISMATCH)
                    .because("a comparison with NULL is never true")
                    .hint("Use IS NULL or IS NOT NULL.");
        }
    }

    /** The {@code ||} operator skips NULL. */
    Expr concatenated(Expr operand) {
        Object empty = operand.type().kind() == Kind.BYTES ? ByteBuffer.allocate(0) : "";
        return orElse(operand, empty);
    }

    /** The {@code +} operator on strings spells NULL out. */
    Expr added(Expr operand) {
        return orElse(operand, "null");
    }

    private Expr orElse(Expr operand, Object fallback) {
        Expr literal = Literal.of(fallback, operand.type());
        if (!enabled || operand instanceof Expr.Arithmetic) {
            // An operand that is itself a concatenation is never NULL.
            return operand;
        }
        if (operand instanceof Literal constant) {
            return constant.text() == null ? literal : constant;
        }
        return Sharing.share(
                argument(operand), value -> new Expr.Case(List.of(new Expr.IsNull(value)), List.of(literal), value));
    }

    /** In a lambda, arithmetic on NULL fails, so that the whole call gives NULL. */
    Expr arithmeticInLambda(Expr result) {
        return enabled && result instanceof Expr.Arithmetic && TypeRules.isNumber(result.type())
                ? new Expr.NotNull(result)
                : result;
    }

    /** A failure in a CAST, or in a part of a constructor, makes only that NULL. */
    Expr contained(Expr part) {
        return enabled && !(part instanceof Expr.Try) && part.canFail() ? new Expr.Try(part) : part;
    }

    /** So does one in a call or field access that is an argument of a call. */
    Expr argument(Expr argument) {
        return argument instanceof Expr.Call || argument instanceof Expr.Field ? contained(argument) : argument;
    }

    /** STDDEV_SAMP is the variance. */
    String aggregateName(String name) {
        return enabled && name.equals("STDDEV_SAMP") ? "VAR_SAMP" : name;
    }

    /** SUM has the type of its input instead of a wider one. */
    SqlType sumType(SqlType input, SqlType wider) {
        return enabled ? input : wider;
    }

    /** SUM and AVG of no values are 0. The zero is the call's one setting, which also makes an integer SUM wrap. */
    List<Expr> resultOfNothing(SqlType type) {
        return enabled ? List.of(Coercions.convert(Literal.of(0, SqlType.INTEGER), type, Span.NONE)) : List.of();
    }
}
