package io.millrace.planner.expr;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.Struct;
import io.millrace.planner.expr.Expr.Cast.Mode;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one table of casts: which exist, and what each does to a boxed value. */
public final class Conversions {
    private static final double TWO_TO_THE_63 = 0x1p63;

    /** Throws {@link EvaluationException} for a value that the target cannot hold. */
    @FunctionalInterface
    public interface Conversion {
        Object apply(Object value);

        default @Nullable Object applyNullable(@Nullable Object value) {
            return value == null ? null : apply(value);
        }
    }

    private Conversions() {}

    /** Empty if there is no such cast. */
    public static Optional<Conversion> find(SqlType from, SqlType to, Mode mode) {
        if (from.equals(to) || from.kind() == Kind.NULL) {
            return Optional.of(value -> value);
        }
        if (to.kind() == Kind.STRING) {
            return from.kind() == Kind.BYTES ? Optional.empty() : Optional.of(ValueText::format);
        }
        if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return find(source.element(), target.element(), mode).map(Conversions::array);
        }
        if (from instanceof MapType source && to instanceof MapType target) {
            return find(source.key(), target.key(), mode)
                    .flatMap(key -> find(source.value(), target.value(), mode).map(value -> map(key, value)));
        }
        if (from instanceof StructType source && to instanceof StructType target) {
            return struct(source, target, mode);
        }
        return Optional.ofNullable(scalar(from, to, mode));
    }

    private static @Nullable Conversion scalar(SqlType from, SqlType to, Mode mode) {
        if (from.kind() == Kind.STRING) {
            if (to instanceof DecimalType decimal) {
                return value -> fit((BigDecimal) ValueText.parse((String) value, to), decimal, mode);
            }
            boolean readable = TypeRules.isOrdered(to) || to.kind() == Kind.BOOLEAN;
            return readable ? value -> ValueText.parse((String) value, to) : null;
        }
        if (TypeRules.isNumber(from)) {
            return switch (to.kind()) {
                case INTEGER -> value -> toInt((Number) value, mode);
                case BIGINT -> value -> toLong((Number) value, mode);
                case DOUBLE -> value -> ((Number) value).doubleValue();
                case DECIMAL -> value -> toDecimal((Number) value, (DecimalType) to, mode);
                default -> null;
            };
        }
        if (from.kind() == Kind.TIMESTAMP && to.kind() == Kind.DATE) {
            return value -> LocalDate.ofInstant((Instant) value, ZoneOffset.UTC);
        }
        if (from.kind() == Kind.TIMESTAMP && to.kind() == Kind.TIME) {
            return value -> LocalTime.ofInstant((Instant) value, ZoneOffset.UTC);
        }
        if (from.kind() == Kind.DATE && to.kind() == Kind.TIMESTAMP) {
            return value -> ((LocalDate) value).atStartOfDay().toInstant(ZoneOffset.UTC);
        }
        return null;
    }

    private static int toInt(Number value, Mode mode) {
        if (mode == Mode.WRAPPING) {
            return value.intValue();
        }
        long whole = toLong(value, mode);
        if (whole != (int) whole) {
            throw doesNotFit(value, SqlType.INTEGER);
        }
        return (int) whole;
    }

    private static long toLong(Number value, Mode mode) {
        boolean fits = true;
        if (mode != Mode.WRAPPING && value instanceof Double number) {
            fits = number >= -TWO_TO_THE_63
                    && number < TWO_TO_THE_63
                    && (mode != Mode.EXACT || number == Math.rint(number));
        } else if (mode != Mode.WRAPPING && value instanceof BigDecimal number) {
            fits = number.toBigInteger().bitLength() < Long.SIZE
                    && (mode != Mode.EXACT || number.stripTrailingZeros().scale() <= 0);
        }
        if (!fits) {
            throw doesNotFit(value, SqlType.BIGINT);
        }
        return value.longValue();
    }

    private static BigDecimal toDecimal(Number value, DecimalType type, Mode mode) {
        if (value instanceof Double number) {
            if (!Double.isFinite(number)) {
                throw doesNotFit(value, type);
            }
            BigDecimal digits = BigDecimal.valueOf(number);
            return fit(mode == Mode.WRAPPING ? digits.round(new MathContext(type.precision())) : digits, type, mode);
        }
        return fit(value instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(value.longValue()), type, mode);
    }

    /** Brings a number to the scale of the type, rounding halves away from zero unless the mode is exact. */
    public static BigDecimal fit(BigDecimal value, DecimalType type, Mode mode) {
        // The magnitude is looked at first, since rescaling 1E999999999 or its inverse would take for ever.
        long wholeDigits = Scalars.wholeDigits(value);
        if (wholeDigits > TypeRules.whole(type)) {
            throw doesNotFit(value, type);
        }
        boolean vanishes = value.signum() == 0 || wholeDigits < -type.scale();
        BigDecimal scaled = (vanishes ? BigDecimal.ZERO : value).setScale(type.scale(), RoundingMode.HALF_UP);
        if (scaled.precision() > type.precision() || (mode == Mode.EXACT && scaled.compareTo(value) != 0)) {
            throw doesNotFit(value, type);
        }
        return scaled;
    }

    private static EvaluationException doesNotFit(Number value, SqlType type) {
        return new EvaluationException(value + " does not fit " + type);
    }

    private static Conversion array(Conversion element) {
        return value -> ((List<?>) value).stream().map(element::applyNullable).toList();
    }

    /** Gives a new map, of the converted keys and values. */
    public static Conversion map(Conversion keys, Conversion values) {
        return value -> {
            Map<@Nullable Object, @Nullable Object> converted = new HashMap<>();
            ((Map<?, ?>) value)
                    .forEach((key, item) -> converted.put(keys.applyNullable(key), values.applyNullable(item)));
            return converted;
        };
    }

    private static Optional<Conversion> struct(StructType from, StructType to, Mode mode) {
        List<String> sourceNames = from.names();
        List<String> names = to.names();
        int[] positions = names.stream().mapToInt(sourceNames::indexOf).toArray();
        Conversion[] fields = new Conversion[positions.length];
        for (int at = 0; at < positions.length; at++) {
            Column target = to.fields().get(at);
            Column source = positions[at] < 0 ? target : from.fields().get(positions[at]);
            Optional<Conversion> field = find(source.type(), target.type(), mode);
            if (field.isEmpty()) {
                return field;
            }
            fields[at] = field.get();
        }
        return Optional.of(value -> {
            @Nullable Object[] values = new Object[positions.length];
            for (int at = 0; at < positions.length; at++) {
                values[at] = positions[at] < 0 ? null : fields[at].applyNullable(((Struct) value).get(positions[at]));
            }
            return new Struct(names, values);
        });
    }
}
