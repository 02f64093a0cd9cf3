package io.millrace.runtime.expr;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.millrace.planner.function.Overload;
import io.millrace.planner.function.TypePattern;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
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
        MethodHandle call = MethodHandles.filterArguments(unreflect(overload.method()), 0, getters);
        Class<?> returned = call.type().returnType();
        call = MethodHandles.permuteArguments(call, methodType(returned, Row.class), new int[classes.length]);
        if (returned == double.class) {
            return MethodHandles.filterReturnValue(call, DOUBLE_BITS);
        }
        return MethodHandles.explicitCastArguments(
                call, methodType(returned.isPrimitive() ? long.class : Object.class, Row.class));
    }

    private static MethodHandle unreflect(Method method) {
        try {
            return MethodHandles.publicLookup().unreflect(method).asFixedArity();
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException(method + " is not public", hidden);
        }
    }

    private static Reader reader(Overload overload, int position, SqlType type) {
        TypePattern pattern = overload.parameter(position).pattern();
        if (pattern instanceof TypePattern.Parsed parsed) {
            return parsing(position, text -> requireNonNull(invoke(parsed.parser(), null, text)));
        }
        return pattern instanceof TypePattern.Unit
                ? parsing(position, TimeUnit::valueOf)
                : frame -> frame.get(position, type);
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

    static @Nullable Object invoke(Method method, @Nullable Object receiver, Object... arguments) {
        try {
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(thrown);
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException(method + " is not public", hidden);
        }
    }
}
