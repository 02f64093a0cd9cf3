package io.millrace.planner.function;

import io.millrace.extension.Decimal;
import io.millrace.extension.Struct;
import io.millrace.extension.TriFunction;
import io.millrace.planner.function.TypePattern.Bound;
import io.millrace.planner.type.SqlType;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads Java types as {@link SqlFunction} describes. Throws {@link IllegalArgumentException} for any other. */
public final class JavaTypes {
    static final TypePattern.Variable DECIMAL = new TypePattern.Variable("DECIMAL", Bound.DECIMAL);

    private static final Map<Class<?>, SqlType> SCALARS = Map.ofEntries(
            Map.entry(Boolean.class, SqlType.BOOLEAN),
            Map.entry(Integer.class, SqlType.INTEGER),
            Map.entry(Long.class, SqlType.BIGINT),
            Map.entry(Double.class, SqlType.DOUBLE),
            Map.entry(String.class, SqlType.STRING),
            Map.entry(ByteBuffer.class, SqlType.BYTES),
            Map.entry(LocalDate.class, SqlType.DATE),
            Map.entry(LocalTime.class, SqlType.TIME),
            Map.entry(Instant.class, SqlType.TIMESTAMP),
            Map.entry(java.sql.Date.class, SqlType.DATE),
            Map.entry(java.sql.Time.class, SqlType.TIME),
            Map.entry(java.sql.Timestamp.class, SqlType.TIMESTAMP));
    private static final Set<Class<?>> LAMBDAS = Set.of(Function.class, BiFunction.class, TriFunction.class);

    /** The type arguments of the record that a type is part of. */
    private final Map<Type, TypePattern> given;

    private final Set<Class<?>> enclosing;
    private final @Nullable Decimal decimal;

    private JavaTypes(Map<Type, TypePattern> given, Set<Class<?>> enclosing, @Nullable Decimal decimal) {
        this.given = given;
        this.enclosing = enclosing;
        this.decimal = decimal;
    }

    public static TypePattern pattern(Type type) {
        return pattern(type, null);
    }

    static TypePattern pattern(Type type, @Nullable Decimal decimal) {
        return new JavaTypes(Map.of(), Set.of(), decimal).read(type);
    }

    /** The one SQL type that a class stands for. */
    public static SqlType exactly(Class<?> type) {
        TypePattern pattern = pattern(type);
        requireSettled(pattern, List.of(), type.getName());
        if (pattern.walk().anyMatch(part -> part instanceof TypePattern.Parsed || part instanceof TypePattern.Unit)) {
            throw new IllegalArgumentException(type.getName() + " stands for no SQL type that can be stored");
        }
        return new TypeBindings().resolve(pattern);
    }

    /** Refuses a type that a call with these parameters would leave open. */
    static void requireSettled(TypePattern pattern, List<TypePattern> parameters, String what) {
        Set<TypePattern> settled =
                parameters.stream().flatMap(TypePattern::walk).collect(Collectors.toSet());
        pattern.walk()
                .filter(part -> part instanceof TypePattern.Variable && !settled.contains(part))
                .findFirst()
                .ifPresent(open -> {
                    throw new IllegalArgumentException(
                            open.equals(DECIMAL)
                                    ? "nothing gives the precision of a BigDecimal in " + what
                                            + "; mark the method or a record's component @Decimal"
                                    : "nothing settles the type " + open + " in " + what
                                            + "; use a record or a concrete class");
                });
    }

    private TypePattern read(Type type) {
        if (type instanceof TypeVariable<?> variable) {
            Bound bound = variable.getBounds()[0].equals(Object.class) ? Bound.ANY : Bound.ORDERED;
            return given.getOrDefault(variable, new TypePattern.Variable(variable.getName(), bound));
        }
        if (type instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
            List<TypePattern> arguments = Arrays.stream(generic.getActualTypeArguments())
                    .map(this::read)
                    .toList();
            int last = arguments.size() - 1;
            if (raw == List.class) {
                return new TypePattern.ArrayOf(arguments.get(0));
            } else if (raw == Map.class) {
                return new TypePattern.MapOf(arguments.get(0), arguments.get(1));
            } else if (LAMBDAS.contains(raw)) {
                return new TypePattern.LambdaOf(arguments.subList(0, last), arguments.get(last));
            } else if (raw.isRecord()) {
                return record(raw, arguments);
            }
        }
        if (type instanceof Class<?> plain) {
            return plain(plain);
        }
        throw new IllegalArgumentException(type.getTypeName() + " stands for no SQL type");
    }

    private TypePattern plain(Class<?> type) {
        SqlType scalar = SCALARS.get(MethodType.methodType(type).wrap().returnType());
        if (scalar != null) {
            return new TypePattern.Exact(scalar);
        } else if (type == BigDecimal.class) {
            return decimal == null ? DECIMAL : new TypePattern.Exact(declared(decimal));
        } else if (type == Struct.class) {
            return new TypePattern.Variable("STRUCT", Bound.STRUCT);
        } else if (type == TimeUnit.class) {
            return new TypePattern.Unit();
        } else if (type.isRecord()) {
            return record(type, List.of());
        }
        try {
            Method parser = type.getMethod("of", String.class);
            if (Modifier.isStatic(parser.getModifiers()) && parser.getReturnType() == type) {
                return new TypePattern.Parsed(parser);
            }
        } catch (NoSuchMethodException absent) {
            throw new IllegalArgumentException(type.getTypeName() + " stands for no SQL type", absent);
        }
        throw new IllegalArgumentException(type.getName() + ".of must be static and return its own class");
    }

    private static SqlType declared(Decimal decimal) {
        if (decimal.precision() < 1 || decimal.scale() < 0 || decimal.scale() > decimal.precision()) {
            throw new IllegalArgumentException(
                    "there is no DECIMAL(%d, %d)".formatted(decimal.precision(), decimal.scale()));
        }
        return new SqlType.DecimalType(decimal.precision(), decimal.scale());
    }

    private TypePattern record(Class<?> type, List<TypePattern> arguments) {
        Set<Class<?>> within = new HashSet<>(enclosing);
        if (!within.add(type)) {
            throw new IllegalArgumentException(type.getName() + " contains itself, which no SQL type does");
        }
        Map<Type, TypePattern> own = new HashMap<>();
        for (int at = 0; at < arguments.size(); at++) {
            own.put(type.getTypeParameters()[at], arguments.get(at));
        }
        List<RecordComponent> components = List.of(type.getRecordComponents());
        List<String> names = components.stream()
                .map(part -> part.getName().toUpperCase(Locale.ROOT))
                .toList();
        if (new HashSet<>(names).size() < names.size()) {
            throw new IllegalArgumentException(type.getName() + " has components whose names differ only in case");
        }
        return new TypePattern.RecordOf(
                names,
                components.stream()
                        .map(part -> new JavaTypes(own, within, part.getAnnotation(Decimal.class))
                                .read(part.getGenericType()))
                        .toList());
    }
}
