package io.millrace.planner.expr;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How types combine. */
public final class TypeRules {
    private static final DecimalType INTEGER_DIGITS = new DecimalType(10, 0);
    private static final DecimalType BIGINT_DIGITS = new DecimalType(19, 0);
    private static final int MIN_QUOTIENT_SCALE = 6;

    private TypeRules() {}

    /** The place of a number in the order of widening, or -1 for any other type. */
    public static int numericRank(SqlType type) {
        return switch (type.kind()) {
            case INTEGER -> 0;
            case BIGINT -> 1;
            case DECIMAL -> 2;
            case DOUBLE -> 3;
            default -> -1;
        };
    }

    public static boolean isNumber(SqlType type) {
        return numericRank(type) >= 0;
    }

    public static boolean isInteger(SqlType type) {
        return type.kind() == Kind.INTEGER || type.kind() == Kind.BIGINT;
    }

    public static boolean isTime(SqlType type) {
        return type.kind() == Kind.DATE || type.kind() == Kind.TIME || type.kind() == Kind.TIMESTAMP;
    }

    /** Whether {@code <} applies. */
    public static boolean isOrdered(SqlType type) {
        return isNumber(type) || isTime(type) || type.kind() == Kind.STRING || type.kind() == Kind.BYTES;
    }

    /** Whether a STRING is read as this type where one is needed. */
    public static boolean isWrittenAsString(SqlType type) {
        return isTime(type) || type.kind() == Kind.BYTES;
    }

    /** The decimal type that holds every value of an integer or decimal type. */
    public static DecimalType asDecimal(SqlType type) {
        if (type instanceof DecimalType decimal) {
            return decimal;
        }
        return type.kind() == Kind.BIGINT ? BIGINT_DIGITS : INTEGER_DIGITS;
    }

    /** The type of a decimal as it is written, which has a digit before the point. */
    public static DecimalType typeOf(BigDecimal value) {
        return new DecimalType(Math.max(value.precision(), value.scale() + 1), value.scale());
    }

    public static DecimalType decimalResult(Expr.Arithmetic.Operator operator, DecimalType left, DecimalType right) {
        int widerScale = Math.max(left.scale(), right.scale());
        return switch (operator) {
            case ADD, SUBTRACT -> decimal(Math.max(whole(left), whole(right)) + 1, widerScale);
            case MULTIPLY -> decimal(whole(left) + whole(right) + 1, left.scale() + right.scale());
            case DIVIDE ->
                decimal(
                        whole(left) + right.scale(),
                        Math.max(MIN_QUOTIENT_SCALE, left.scale() + right.precision() + 1));
            case MODULO -> decimal(Math.min(whole(left), whole(right)), widerScale);
        };
    }

    /** The narrowest type that both widen to. Structs pool their fields. */
    public static Optional<SqlType> common(SqlType first, SqlType second) {
        if (first.equals(second) || second.kind() == Kind.NULL) {
            return Optional.of(first);
        }
        if (first.kind() == Kind.NULL) {
            return Optional.of(second);
        }
        if (isNumber(first) && isNumber(second)) {
            SqlType wider = numericRank(first) > numericRank(second) ? first : second;
            if (wider.kind() != Kind.DECIMAL) {
                return Optional.of(wider);
            }
            DecimalType left = asDecimal(first);
            DecimalType right = asDecimal(second);
            return Optional.of(decimal(Math.max(whole(left), whole(right)), Math.max(left.scale(), right.scale())));
        }
        if (isTime(first) && isTime(second) && first.kind() != Kind.TIME && second.kind() != Kind.TIME) {
            return Optional.of(SqlType.TIMESTAMP);
        }
        if (first instanceof ArrayType left && second instanceof ArrayType right) {
            return common(left.element(), right.element()).map(ArrayType::new);
        }
        if (first instanceof MapType left && second instanceof MapType right) {
            return common(left.key(), right.key())
                    .flatMap(key -> common(left.value(), right.value()).map(value -> new MapType(key, value)));
        }
        if (first instanceof StructType left && second instanceof StructType right) {
            return pooled(left, right);
        }
        return Optional.empty();
    }

    private static Optional<SqlType> pooled(StructType left, StructType right) {
        Map<String, Column> fields = new LinkedHashMap<>();
        left.fields().forEach(field -> fields.put(field.name(), field));
        for (Column field : right.fields()) {
            Optional<SqlType> type =
                    common(fields.getOrDefault(field.name(), field).type(), field.type());
            if (type.isEmpty()) {
                return type;
            }
            fields.put(field.name(), new Column(field.name(), type.get()));
        }
        return Optional.of(new StructType(List.copyOf(fields.values())));
    }

    /** The digits before the point. */
    public static int whole(DecimalType type) {
        return type.precision() - type.scale();
    }

    public static DecimalType decimal(int wholeDigits, int scale) {
        return new DecimalType(Math.max(1, wholeDigits + scale), scale);
    }
}
