package io.millrace.runtime.expr;

import static java.util.Objects.requireNonNull;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.Struct;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.expr.Conversions.Conversion;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.Overload;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.Row;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Converts between the boxed values of SQL and the types in a function's signature. The engine shares values, so what
 * a user's code could change is copied both ways, and what it returns is checked.
 */
public final class JavaValues {
    private static final Conversion SAME = value -> value;
    private static final long DAY_MILLIS = 86_400_000;

    private final boolean copies;

    private JavaValues(boolean copies) {
        this.copies = copies;
    }

    public static JavaValues of(Overload overload) {
        return new JavaValues(overload.isExtension());
    }

    @SuppressWarnings("JavaUtilDate") // ksqlDB's functions are written against these classes.
    public Conversion toJava(Type wanted, SqlType type) {
        Class<?> raw = raw(wanted);
        if (type instanceof ArrayType array) {
            return list(toJava(argument(wanted, 0), array.element()));
        } else if (type instanceof MapType map) {
            return map(toJava(argument(wanted, 0), map.key()), toJava(argument(wanted, 1), map.value()));
        } else if (type instanceof StructType struct) {
            return raw.isRecord()
                    ? toRecord(wanted, struct)
                    : raw == ConnectValues.STRUCT
                            ? ConnectValues.toConnect(struct, this)
                            : struct(struct, field -> toJava(Object.class, field));
        } else if (raw == java.sql.Timestamp.class && type.kind() == SqlType.Kind.TIMESTAMP) {
            return value -> new java.sql.Timestamp(((Instant) value).toEpochMilli());
        } else if (raw == java.sql.Date.class && type.kind() == SqlType.Kind.DATE) {
            return value -> new java.sql.Date(((LocalDate) value).toEpochDay() * DAY_MILLIS);
        } else if (raw == java.sql.Time.class && type.kind() == SqlType.Kind.TIME) {
            return value -> new java.sql.Time(Row.unbox(value, type));
        }
        return copies && type.kind() == SqlType.Kind.BYTES ? JavaValues::copyOfBytes : SAME;
    }

    public Conversion toSql(Type given, SqlType type) {
        Class<?> raw = raw(given);
        if (type instanceof ArrayType array) {
            return list(toSql(argument(given, 0), array.element()));
        } else if (type instanceof MapType map) {
            return map(toSql(argument(given, 0), map.key()), toSql(argument(given, 1), map.value()));
        } else if (type instanceof StructType struct) {
            return raw.isRecord()
                    ? fromRecord(given, struct)
                    : raw == ConnectValues.STRUCT
                            ? ConnectValues.fromConnect(struct, this)
                            : struct(struct, field -> toSql(Object.class, field));
        }
        return copies ? checked(type) : SAME;
    }

    /** For what a function returns, where even a built-in one leaves the rounding of a decimal to its caller. */
    public Conversion result(Type given, SqlType type) {
        return !copies && type instanceof DecimalType decimal
                ? value -> ((BigDecimal) value).setScale(decimal.scale(), RoundingMode.HALF_UP)
                : toSql(given, type);
    }

    @SuppressWarnings("JavaUtilDate") // As above.
    static Conversion checked(SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Boolean.class::cast;
            case INTEGER -> Integer.class::cast;
            case BIGINT -> Long.class::cast;
            case DOUBLE -> Double.class::cast;
            case STRING -> String.class::cast;
            case BYTES -> value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes.clone()) : copyOfBytes(value);
            case DECIMAL -> value -> Conversions.fit((BigDecimal) value, (DecimalType) type, Expr.Cast.Mode.CHECKED);
            case DATE ->
                value -> date(
                        value instanceof java.util.Date date
                                ? Math.floorDiv(date.getTime(), DAY_MILLIS)
                                : Row.unbox(value, type));
            case TIME ->
                value -> Row.box(
                        value instanceof java.util.Date time
                                ? Math.floorMod(time.getTime(), DAY_MILLIS)
                                : Row.unbox(value, type),
                        type);
            case TIMESTAMP ->
                value -> Row.box(value instanceof java.util.Date time ? time.getTime() : Row.unbox(value, type), type);
            case NULL, ARRAY, MAP, STRUCT -> SAME;
        };
    }

    /** Every format holds a DATE's days in 32 bits, so no reader would take one such as {@link LocalDate#MAX}. */
    private static LocalDate date(long epochDay) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        if (epochDay != (int) epochDay) {
            throw new EvaluationException(date + " is out of range for DATE");
        }
        return date;
    }

    private static ByteBuffer copyOfBytes(Object value) {
        ByteBuffer bytes = (ByteBuffer) value;
        return ByteBuffer.allocate(bytes.remaining()).put(bytes.duplicate()).flip();
    }

    private boolean keeps(Conversion... parts) {
        return !copies && Arrays.stream(parts).allMatch(SAME::equals);
    }

    private Conversion list(Conversion element) {
        return keeps(element)
                ? SAME
                : value -> {
                    List<@Nullable Object> copy = new ArrayList<>((List<?>) value);
                    copy.replaceAll(element::applyNullable);
                    return copy;
                };
    }

    private Conversion map(Conversion keys, Conversion values) {
        return keeps(keys, values) ? SAME : Conversions.map(keys, values);
    }

    private Conversion struct(StructType type, Function<SqlType, Conversion> conversion) {
        List<String> names = type.names();
        Conversion[] fields = type.fields().stream()
                .map(field -> conversion.apply(field.type()))
                .toArray(Conversion[]::new);
        return keeps(fields)
                ? SAME
                : value -> {
                    Struct struct = (Struct) value;
                    if (!struct.names().equals(names)) {
                        throw new EvaluationException(
                                "a Struct has the fields " + struct.names() + " instead of " + names);
                    }
                    @Nullable Object[] values = new Object[fields.length];
                    Arrays.setAll(values, at -> fields[at].applyNullable(struct.get(at)));
                    return new Struct(names, values);
                };
    }

    private Conversion toRecord(Type record, StructType type) {
        RecordComponent[] parts = raw(record).getRecordComponents();
        Conversion[] fields = new Conversion[parts.length];
        Arrays.setAll(
                fields,
                at -> toJava(
                        componentType(record, parts[at]), type.fields().get(at).type()));
        Class<?>[] classes = Arrays.stream(parts).map(RecordComponent::getType).toArray(Class<?>[]::new);
        MethodHandle constructor = FunctionHandles.constructor(raw(record), classes);
        return value -> {
            @Nullable Object[] values = new Object[fields.length];
            for (int at = 0; at < values.length; at++) {
                values[at] = fields[at].applyNullable(((Struct) value).get(at));
                if (values[at] == null && classes[at].isPrimitive()) {
                    throw new EvaluationException("%s is NULL, which the %s in %s cannot hold"
                            .formatted(
                                    type.names().get(at),
                                    classes[at],
                                    raw(record).getSimpleName()));
                }
            }
            return requireNonNull(FunctionHandles.apply(constructor, values));
        };
    }

    private Conversion fromRecord(Type record, StructType type) {
        RecordComponent[] parts = raw(record).getRecordComponents();
        List<String> names = type.names();
        Conversion[] fields = new Conversion[parts.length];
        Arrays.setAll(
                fields,
                at -> toSql(
                        componentType(record, parts[at]), type.fields().get(at).type()));
        MethodHandle[] accessors = Arrays.stream(parts)
                .map(part -> FunctionHandles.unary(part.getAccessor()))
                .toArray(MethodHandle[]::new);
        return value -> {
            @Nullable Object[] values = new Object[fields.length];
            for (int at = 0; at < values.length; at++) {
                values[at] = fields[at].applyNullable(FunctionHandles.apply(accessors[at], value));
            }
            return new Struct(names, values);
        };
    }

    private static Type componentType(Type record, RecordComponent part) {
        int variable = List.<Type>of(raw(record).getTypeParameters()).indexOf(part.getGenericType());
        return variable < 0 ? part.getGenericType() : argument(record, variable);
    }

    private static Class<?> raw(Type type) {
        return (type instanceof ParameterizedType generic ? generic.getRawType() : type) instanceof Class<?> plain
                ? plain
                : Object.class;
    }

    /** Where no type arguments are given, a container's class stands for what it holds. */
    private static Type argument(Type type, int position) {
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[position] : type;
    }
}
