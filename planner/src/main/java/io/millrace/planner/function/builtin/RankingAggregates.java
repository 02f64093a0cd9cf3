package io.millrace.planner.function.builtin;

import static io.millrace.planner.function.builtin.CollectingAggregates.positive;
import static java.util.Objects.requireNonNull;

import io.millrace.extension.Aggregator;
import io.millrace.extension.SqlFunction;
import io.millrace.extension.Struct;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Aggregates that keep the first, last or greatest few values. */
public final class RankingAggregates {
    private RankingAggregates() {}

    @SqlFunction(
            name = "EARLIEST_BY_OFFSET",
            doc =
                    "The first value to arrive, or an array of the first few. NULLs are skipped unless the flag is false. When sessions merge, the earlier one counts as first.",
            example = "EARLIEST_BY_OFFSET(x, 2)",
            result = "[3, 1]")
    public static <T> Aggregator.Merging<T, List<T>, T> earliest() {
        return earliest(true);
    }

    @SqlFunction(name = "EARLIEST_BY_OFFSET")
    public static <T> Aggregator.Merging<T, List<T>, T> earliest(boolean ignoreNulls) {
        return new Single<>(earliest(1, ignoreNulls));
    }

    @SqlFunction(name = "EARLIEST_BY_OFFSET")
    public static <T> Aggregator.Merging<T, List<T>, List<T>> earliest(int count) {
        return earliest(count, true);
    }

    @SqlFunction(name = "EARLIEST_BY_OFFSET")
    public static <T> Aggregator.Merging<T, List<T>, List<T>> earliest(int count, boolean ignoreNulls) {
        positive(count);
        return new ListAggregator<>() {
            @Override
            public List<T> add(List<T> state, @Nullable T value) {
                return state.size() >= count || (value == null && ignoreNulls)
                        ? state
                        : GrowingList.of(state).with(value);
            }
        };
    }

    @SqlFunction(
            name = "LATEST_BY_OFFSET",
            doc =
                    "The last value to arrive, or an array of the last few, oldest first. NULLs are skipped unless the flag is false. When sessions merge, the later one counts as last.",
            example = "LATEST_BY_OFFSET(x, 3, false)",
            result = "[null, 3, 2]")
    public static <T> Aggregator.Merging<T, List<T>, T> latest() {
        return latest(true);
    }

    @SqlFunction(name = "LATEST_BY_OFFSET")
    public static <T> Aggregator.Merging<T, List<T>, T> latest(boolean ignoreNulls) {
        return new Single<>(latest(1, ignoreNulls));
    }

    @SqlFunction(name = "LATEST_BY_OFFSET")
    public static <T> Aggregator.Merging<T, List<T>, List<T>> latest(int count) {
        return latest(count, true);
    }

    @SqlFunction(name = "LATEST_BY_OFFSET")
    public static <T> Aggregator.Merging<T, List<T>, List<T>> latest(int count, boolean ignoreNulls) {
        positive(count);
        return new ListAggregator<>() {
            @Override
            public List<T> add(List<T> state, @Nullable T value) {
                if (value == null && ignoreNulls) {
                    return state;
                }
                if (count == 1) {
                    return Collections.singletonList(value);
                }
                return GrowingList.of(state.size() < count ? state : state.subList(1, count))
                        .with(value);
            }
        };
    }

    /** Gives the one value that another aggregate keeps, or NULL. */
    private record Single<T>(Aggregator.Merging<T, List<T>, List<T>> keeper)
            implements Aggregator.Merging<T, List<T>, T> {
        @Override
        public List<T> initial() {
            return keeper.initial();
        }

        @Override
        public List<T> add(List<T> state, @Nullable T value) {
            return keeper.add(state, value);
        }

        @Override
        public List<T> merge(List<T> earlier, List<T> later) {
            return keeper.merge(earlier, later);
        }

        @Override
        public @Nullable T result(List<T> state) {
            return state.isEmpty() ? null : state.get(0);
        }
    }

    @SqlFunction(
            name = "TOPK",
            doc =
                    "The k greatest values, descending; of equal ones the earlier comes first. With more columns, the result holds structs of sort_col, col0, col1 and so on.",
            example = "TOPK(x, 3)",
            result = "[3, 3, 2]")
    public static <T extends Comparable<T>> Aggregator.Merging<T, List<T>, List<T>> topK(int k) {
        return new Top<T>(positive(k), false, value -> value);
    }

    @SqlFunction(
            name = "TOPK",
            inputs = {"sort_col", "col..."})
    public static Aggregator.Merging<Struct, List<Struct>, List<Struct>> topKRows(int k) {
        return new Top<Struct>(positive(k), false, row -> row.get(0));
    }

    @SqlFunction(
            name = "TOPKDISTINCT",
            doc = "The k greatest distinct values, descending.",
            example = "TOPKDISTINCT(x, 2)",
            result = "[3, 2]")
    public static <T extends Comparable<T>> Aggregator.Merging<T, List<T>, List<T>> topKDistinct(int k) {
        return new Top<T>(positive(k), true, value -> value);
    }

    private static final class Top<T> extends ListAggregator<T> {
        private final int limit;
        private final boolean distinct;
        private final Function<T, @Nullable Object> sortKey;

        Top(int limit, boolean distinct, Function<T, @Nullable Object> sortKey) {
            this.limit = limit;
            this.distinct = distinct;
            this.sortKey = sortKey;
        }

        @Override
        public List<T> add(List<T> state, @Nullable T value) {
            if (value == null || sortKey.apply(value) == null) {
                return state;
            }
            int place = state.size();
            while (place > 0 && compare(value, state.get(place - 1)) > 0) {
                place--;
            }
            if (place == limit || (distinct && place > 0 && compare(value, state.get(place - 1)) == 0)) {
                return state;
            }
            List<T> next = new ArrayList<>(state.subList(0, Math.min(state.size(), limit - 1)));
            next.add(place, value);
            return next;
        }

        @SuppressWarnings("unchecked") // Analysis allows only sort keys of one ordered type.
        private int compare(T left, T right) {
            return ((Comparable<Object>) requireNonNull(sortKey.apply(left)))
                    .compareTo(requireNonNull(sortKey.apply(right)));
        }
    }
}
