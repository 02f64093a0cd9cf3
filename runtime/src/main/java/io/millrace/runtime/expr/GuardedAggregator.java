package io.millrace.runtime.expr;

import io.millrace.extension.Aggregator;
import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Conversions.Conversion;
import io.millrace.planner.function.Overload;
import io.millrace.planner.type.SqlType;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A user's aggregator, with its values and states in SQL's form, and its name on whatever it throws. */
final class GuardedAggregator implements Aggregator.Retracting<Object, Object, Object> {
    private final Aggregator<Object, Object, Object> aggregator;
    private final String name;
    private final Conversion input;
    private final Conversion loaded;
    private final Conversion stored;

    GuardedAggregator(
            Aggregator<Object, Object, Object> aggregator, Overload overload, AggregateCall call, SqlType inputType) {
        JavaValues values = JavaValues.of(overload);
        this.aggregator = aggregator;
        this.name = call.function();
        this.input = values.toJava(overload.typeArgument(0), inputType);
        this.loaded = values.toJava(overload.typeArgument(1), call.stateTypes().get(0));
        this.stored = values.toSql(overload.typeArgument(1), call.stateTypes().get(0));
    }

    @Override
    public Object initial() {
        return next(aggregator::initial);
    }

    @Override
    public Object add(Object state, @Nullable Object value) {
        return next(() -> aggregator.add(loaded.apply(state), input.applyNullable(value)));
    }

    @Override
    public Object merge(Object earlier, Object later) {
        return next(() -> ((Aggregator.Merging<Object, Object, Object>) aggregator)
                .merge(loaded.apply(earlier), loaded.apply(later)));
    }

    @Override
    public Object retract(Object state, @Nullable Object value) {
        return next(() -> ((Aggregator.Retracting<Object, Object, Object>) aggregator)
                .retract(loaded.apply(state), input.applyNullable(value)));
    }

    @Override
    public @Nullable Object result(Object state) {
        try {
            return aggregator.result(loaded.apply(state));
        } catch (Throwable failure) {
            throw FunctionFailures.of(name, failure);
        }
    }

    private Object next(Supplier<Object> step) {
        try {
            return stored.apply(Objects.requireNonNull(step.get(), "its state is null"));
        } catch (Throwable failure) {
            throw FunctionFailures.of(name, failure);
        }
    }
}
