package io.millrace.planner.function.builtin;

import io.millrace.extension.Aggregator;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Aggregates that gather the values themselves. */
public final class CollectingAggregates {
    private static final int MAX_HISTOGRAM_ENTRIES = 1_000;

    private CollectingAggregates() {}

    static int positive(int count) {
        if (count < 1) {
            throw new EvaluationException("the number of values must be at least 1");
        }
        return count;
    }

    @SqlFunction(
            name = "COLLECT_LIST",
            doc = "The values in order of arrival, NULLs included. Those past a limit are ignored.",
            example = "COLLECT_LIST(x)",
            result = "[3, 1, null, 3, 2]")
    public static <T> Aggregator.Retracting<T, List<T>, List<T>> collectList() {
        return collectList(Integer.MAX_VALUE);
    }

    @SqlFunction(name = "COLLECT_LIST")
    public static <T> Aggregator.Retracting<T, List<T>, List<T>> collectList(int limit) {
        return new Listing<>(positive(limit));
    }

    private static final class Listing<T> extends ListAggregator<T>
            implements Aggregator.Retracting<T, List<T>, List<T>> {
        private final int limit;

        Listing(int limit) {
            this.limit = limit;
        }

        @Override
        public List<T> add(List<T> state, @Nullable T value) {
            return state.size() < limit ? GrowingList.of(state).with(value) : state;
        }

        @Override
        public List<T> retract(List<T> state, @Nullable T value) {
            List<T> rest = new ArrayList<>(state);
            int last = rest.lastIndexOf(value);
            if (last >= 0) {
                rest.remove(last);
            }
            return rest;
        }
    }

    @SqlFunction(
            name = "COLLECT_SET",
            doc = "The distinct values in order of arrival, NULL included. Those past a limit are ignored.",
            example = "COLLECT_SET(x)",
            result = "[3, 1, null, 2]")
    public static <T> Aggregator.Merging<T, List<T>, List<T>> collectSet() {
        return collectSet(Integer.MAX_VALUE);
    }

    @SqlFunction(name = "COLLECT_SET")
    public static <T> Aggregator.Merging<T, List<T>, List<T>> collectSet(int limit) {
        positive(limit);
        return new ListAggregator<>() {
            @Override
            public List<T> add(List<T> state, @Nullable T value) {
                return state.size() < limit ? GrowingList.of(state).withDistinct(value) : state;
            }
        };
    }

    @SqlFunction(
            name = "HISTOGRAM",
            doc = "How often each value occurs, NULL included. New values are ignored once there are 1,000.",
            example = "HISTOGRAM(CAST(x AS STRING))['3']",
            result = "2")
    public static Aggregator.Retracting<String, Map<String, Long>, Map<String, Long>> histogram() {
        return new Tally<>(MAX_HISTOGRAM_ENTRIES, counts -> counts);
    }

    @SqlFunction(
            name = "ATTR",
            doc = "The group's only distinct value, or NULL if it has several.",
            example = "ATTR(x IS NULL OR x > 0)",
            result = "true")
    public static <T> Aggregator.Retracting<T, Map<T, Long>, T> attr() {
        return new Tally<>(
                Integer.MAX_VALUE,
                counts -> counts.size() == 1 ? counts.keySet().iterator().next() : null);
    }

    private record Tally<T, R>(int limit, Function<Map<T, Long>, @Nullable R> finish)
            implements Aggregator.Retracting<T, Map<T, Long>, R> {
        @Override
        public Map<T, Long> initial() {
            return Map.of();
        }

        @Override
        public Map<T, Long> add(Map<T, Long> state, @Nullable T value) {
            return merge(state, Collections.singletonMap(value, 1L));
        }

        @Override
        public Map<T, Long> retract(Map<T, Long> state, @Nullable T value) {
            Map<T, Long> counts = new HashMap<>(state);
            counts.computeIfPresent(value, (key, count) -> count > 1 ? count - 1 : null);
            return counts;
        }

        @Override
        public Map<T, Long> merge(Map<T, Long> earlier, Map<T, Long> later) {
            Map<T, Long> counts = new HashMap<>(earlier);
            later.forEach((value, count) -> {
                if (counts.size() < limit || counts.containsKey(value)) {
                    counts.merge(value, count, Long::sum);
                }
            });
            return counts;
        }

        @Override
        public @Nullable R result(Map<T, Long> state) {
            return finish.apply(state);
        }
    }
}
