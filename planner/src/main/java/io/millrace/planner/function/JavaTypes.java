package io.millrace.planner.function;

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
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Reads Java types as {@link SqlFunction} describes. */
final class JavaTypes {
    static final TypePattern.Variable DECIMAL = new TypePattern.Variable("DECIMAL", Bound.DECIMAL);

    private static final Map<Class<?>, SqlType> SCALARS = Map.of(
            Boolean.class, SqlType.BOOLEAN,
            Integer.class, SqlType.INTEGER,
            Long.class, SqlType.BIGINT,
            Double.class, SqlType.DOUBLE,
            String.class, SqlType.STRING,
            ByteBuffer.class, SqlType.BYTES,
            LocalDate.class, SqlType.DATE,
            LocalTime.class, SqlType.TIME,
            Instant.class, SqlType.TIMESTAMP);
    private static final Set<Class<?>> LAMBDAS = Set.of(Function.class, BiFunction.class, TriFunction.class);

    private JavaTypes() {}

    static TypePattern pattern(Type type) {
        return pattern(type, Map.of());
    }

    /** {@code given} holds the type arguments of the record that the type is part of. */
    private static TypePattern pattern(Type type, Map<Type, TypePattern> given) {
        if (type instanceof TypeVariable<?> variable) {
            Bound bound = variable.getBounds()[0].equals(Object.class) ? Bound.ANY : Bound.ORDERED;
            return given.getOrDefault(variable, new TypePattern.Variable(variable.getName(), bound));
        }
        if (type instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
            List<TypePattern> arguments = Arrays.stream(generic.getActualTypeArguments())
                    .map(argument -> pattern(argument, given))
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

    private static TypePattern plain(Class<?> type) {
        SqlType scalar = SCALARS.get(MethodType.methodType(type).wrap().returnType());
        if (scalar != null) {
            return new TypePattern.Exact(scalar);
        } else if (type == BigDecimal.class) {
            return DECIMAL;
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
            throw new IllegalArgumentException(type.getName() + " stands for no SQL type", absent);
        }
        throw new IllegalArgumentException(type.getName() + ".of must be static and return its own class");
    }

    private static TypePattern record(Class<?> type, List<TypePattern> arguments) {
        Map<Type, TypePattern> given = new HashMap<>();
        for (int at = 0; at < arguments.size(); at++) {
            given.put(type.getTypeParameters()[at], arguments.get(at));
        }
        List<RecordComponent> components = List.of(type.getRecordComponents());
        return new TypePattern.RecordOf(
                components.stream()
                        .map(part -> part.getName().toUpperCase(Locale.ROOT))
                        .toList(),
                components.stream()
                        .map(part -> pattern(part.getGenericType(), given))
                        .toList(),
                components.stream().map(RecordComponent::getAccessor).toList());
    }
}
