package io.millrace.planner.function.builtin;

import io.millrace.extension.Aggregator;
import java.util.List;

/** An aggregate whose state and result are the values that it has kept, so that merging is adding them. */
abstract class ListAggregator<T> implements Aggregator.Merging<T, List<T>, List<T>> {
    @Override
    public final List<T> initial() {
        return List.of();
    }

    @Override
    public final List<T> merge(List<T> earlier, List<T> later) {
        List<T> state = earlier;
        for (T value : later) {
            state = add(state, value);
        }
        return state;
    }

    @Override
    public final List<T> result(List<T> state) {
        return state;
    }
}
