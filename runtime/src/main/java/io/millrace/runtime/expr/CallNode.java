package io.millrace.runtime.expr;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.Overload;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls a scalar function. The arguments go into a row of its own, from which a method handle takes them unboxed. */
final class CallNode extends Node {
    private final String name;
    private final Node[] arguments;
    private final boolean[] acceptsNull;
    private final Row frame;
    private final MethodHandle handle;
    private final boolean returnsPrimitive;
    private final Conversions.Conversion adoption;
    private final @Nullable Awaiting awaiting;
    private final long timeoutMillis;

    /** {@code awaiting} is for a function that returns a future. */
    CallNode(Expr.Call call, Overload overload, Node[] arguments, @Nullable Awaiting awaiting) {
        super(call.type());
        this.awaiting = awaiting;
        this.timeoutMillis = overload.declared().timeoutMillis();
        this.name = call.name();
        this.arguments = new Node[arguments.length];
        acceptsNull = new boolean[arguments.length];
        for (int at = 0; at < arguments.length; at++) {
            acceptsNull[at] = overload.parameter(at).acceptsNull();
            this.arguments[at] = overload.parameter(at).lazy() ? new Deferred(arguments[at]) : arguments[at];
        }
        frame = new Row(arguments.length);
        handle = FunctionHandles.bind(
                overload,
                Arrays.stream(this.arguments).map(argument -> argument.type).toList());
        returnsPrimitive = overload.method().getReturnType().isPrimitive();
        adoption = JavaValues.of(overload).result(overload.javaResult(), type);
    }

    /** Stands in for an argument that the function evaluates if it wants to. */
    private static final class Deferred extends Node implements Supplier<@Nullable Object> {
        private final Node argument;
        private Row current = new Row(0);

        Deferred(Node argument) {
            super(SqlType.NULL);
            this.argument = argument;
        }

        @Override
        Object asObject(Row row) {
            current = row;
            return this;
        }

        @Override
        public @Nullable Object get() {
            return argument.boxed(current);
        }
    }

    /** Whether the function is to be called. */
    private boolean fillFrame(Row row) {
        for (int at = 0; at < arguments.length; at++) {
            arguments[at].store(row, frame, at);
            if (frame.isNull(at) && !acceptsNull[at]) {
                return false;
            }
        }
        return true;
    }

    @Override
    long asLong(Row row) {
        if (!returnsPrimitive) {
            Object value = call(row);
            return value == null ? yieldNull() : yieldLong(Row.unbox(value, type));
        }
        if (!fillFrame(row)) {
            return yieldNull();
        }
        try {
            return yieldLong((long) handle.invokeExact(frame));
        } catch (Throwable failure) {
            throw failed(failure);
        }
    }

    @Override
    @Nullable
    Object asObject(Row row) {
        Object value = call(row);
        return value instanceof String string ? Text.of(string) : value;
    }

    private @Nullable Object call(Row row) {
        if (!fillFrame(row)) {
            return null;
        }
        try {
            return adoption.applyNullable(
                    awaiting == null
                            ? (Object) handle.invokeExact(frame)
                            : awaiting.outcome(
                                    this,
                                    timeoutMillis,
                                    () -> FunctionHandles.apply(
                                            handle.asType(MethodType.methodType(Object.class, Object.class)), frame)));
        } catch (Throwable failure) {
            throw failed(failure);
        }
    }

    private EvaluationException failed(Throwable failure) {
        return FunctionFailures.of(name, failure);
    }
}
