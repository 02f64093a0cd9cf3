package io.millrace.runtime.expr;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.function.Declaration;
import io.millrace.planner.function.Overload;
import io.millrace.planner.function.TypePattern;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adapts the method of a function to take its arguments from a row. */
final class FunctionHandles {
    private static final MethodHandle GET_LONG;
    private static final MethodHandle GET_DOUBLE;
    private static final MethodHandle DOUBLE_BITS;
    private static final MethodHandle READ;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            GET_LONG = lookup.findVirtual(Row.class, "getLong", methodType(long.class, int.class));
            GET_DOUBLE = lookup.findVirtual(Row.class, "getDouble", methodType(double.class, int.class));
            DOUBLE_BITS = lookup.findStatic(Double.class, "doubleToLongBits", methodType(long.class, double.class));
            READ = lookup.findVirtual(Reader.class, "read", methodType(Object.class, Row.class));
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError("a method of Row is missing", impossible);
        }
    }

    /** Fetches an argument that is not a primitive. */
    interface Reader {
        @Nullable
        Object read(Row frame);
    }

    private FunctionHandles() {}

    /** The handle takes a row, and returns a long as rows hold it if the method returns a primitive, else an object. */
    static MethodHandle bind(Overload overload, List<SqlType> argumentTypes) {
        Class<?>[] classes = overload.method().getParameterTypes();
        MethodHandle[] getters = new MethodHandle[classes.length];
        for (int at = 0; at < classes.length; at++) {
            MethodHandle getter;
            if (classes[at].isPrimitive()) {
                getter = MethodHandles.insertArguments(classes[at] == double.class ? GET_DOUBLE : GET_LONG, 1, at);
            } else if (overload.isVariadic() && at == classes.length - 1) {
                getter = READ.bindTo(varargs(overload, at, classes[at].getComponentType(), argumentTypes));
            } else {
                getter = READ.bindTo(reader(overload, at, argumentTypes.get(at)));
            }
            getters[at] = MethodHandles.explicitCastArguments(getter, methodType(classes[at], Row.class));
        }
        MethodHandle call = MethodHandles.filterArguments(target(overload), 0, getters);
        Class<?> returned = call.type().returnType();
        call = MethodHandles.permuteArguments(call, methodType(returned, Row.class), new int[classes.length]);
        if (returned == double.class) {
            return MethodHandles.filterReturnValue(call, DOUBLE_BITS);
        }
        return MethodHandles.explicitCastArguments(
                call, methodType(returned.isPrimitive() ? long.class : Object.class, Row.class));
    }

    /** As in ksqlDB, each use of a function that is not static has an object of its own. */
    private static MethodHandle target(Overload overload) {
        Declaration.Extension extension = overload.declared().extension();
        MethodHandle method = unreflect(overload.method());
        return extension == null || extension.receivers() == null
                ? method
                : method.bindTo(extension.receivers().get());
    }

    private static MethodHandle unreflect(Method method) {
        try {
            method.setAccessible(true);
            return MethodHandles.lookup().unreflect(method).asFixedArity();
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException(hidden);
        }
    }

    private static Reader reader(Overload overload, int position, SqlType type) {
        TypePattern pattern = overload.parameter(position).pattern();
        if (pattern instanceof TypePattern.Parsed parsed) {
            MethodHandle parser = unary(parsed.parser());
            return parsing(position, text -> requireNonNull(apply(parser, text)));
        } else if (pattern instanceof TypePattern.Unit) {
            return parsing(position, TimeUnit::valueOf);
        } else if (pattern instanceof TypePattern.LambdaOf
                || !overload.isExtension()
                || type.kind() == SqlType.Kind.STRING) {
            return frame -> frame.get(position, type);
        }
        Conversions.Conversion conversion =
                JavaValues.of(overload).toJava(overload.parameter(position).type(), type);
        return frame -> conversion.applyNullable(frame.get(position, type));
    }

    private static Reader parsing(int position, Function<String, Object> parser) {
        LastParsed<Object> last = new LastParsed<>(parser);
        return frame -> frame.isNull(position) ? null : last.parse(frame.getText(position));
    }

    private static Reader varargs(Overload overload, int first, Class<?> element, List<SqlType> types) {
        Reader[] readers = IntStream.range(first, types.size())
                .mapToObj(at -> reader(overload, at, types.get(at)))
                .toArray(Reader[]::new);
        return frame -> {
            Object array = Array.newInstance(element, readers.length);
            for (int at = 0; at < readers.length; at++) {
                if (array instanceof Object[] objects) {
                    objects[at] = readers[at].read(frame);
                } else {
                    Array.set(array, at, readers[at].read(frame));
                }
            }
            return array;
        };
    }

    /** A method of one argument or a receiver, for {@link #apply}. */
    static MethodHandle unary(Method method) {
        return unreflect(method).asType(methodType(Object.class, Object.class));
    }

    /** For {@link #apply}, with an array of the arguments. */
    static MethodHandle constructor(Class<?> type, Class<?>[] parameters) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(parameters);
            constructor.setAccessible(true);
            return MethodHandles.lookup()
                    .unreflectConstructor(constructor)
                    .asFixedArity()
                    .asSpreader(Object[].class, parameters.length)
                    .asType(methodType(Object.class, Object.class));
        } catch (ReflectiveOperationException hidden) {
            throw new IllegalStateException(hidden);
        }
    }

    static @Nullable Object apply(MethodHandle handle, Object argument) {
        try {
            return (Object) handle.invokeExact(argument);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new EvaluationException(Overload.reason(checked));
        }
    }
}
