package io.millrace.planner.plan;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.CoreAggregate;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.type.SqlType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds all values of one kind in a plan, whichever nodes hold them. */
public final class Parts {
    private Parts() {}

    public static <T> List<T> of(Object whole, Class<T> kind) {
        List<T> found = new ArrayList<>();
        collect(whole, kind, found);
        return found;
    }

    /** The methods that a plan calls. Throws {@code SqlException} if this node lacks one. */
    public static List<Overload> functionsOf(Object whole) {
        Functions functions = Functions.installed();
        return Stream.concat(
                        of(whole, Expr.Call.class).stream().map(functions::overloadOf),
                        of(whole, AggregateCall.class).stream()
                                .filter(call ->
                                        CoreAggregate.named(call.function()).isEmpty())
                                .map(call -> functions.overloadOf(call.plain())))
                .toList();
    }

    private static <T> void collect(@Nullable Object value, Class<T> kind, List<T> found) {
        if (kind.isInstance(value)) {
            found.add(kind.cast(value));
        }
        if (value instanceof List<?> list) {
            list.forEach(item -> collect(item, kind, found));
        } else if (value instanceof Record && !(value instanceof SqlType || value instanceof Traits)) {
            for (RecordComponent part : value.getClass().getRecordComponents()) {
                try {
                    collect(part.getAccessor().invoke(value), kind, found);
                } catch (ReflectiveOperationException hidden) {
                    throw new IllegalStateException("the records of a plan are public", hidden);
                }
            }
        }
    }
}
