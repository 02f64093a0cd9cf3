package io.millrace.planner.function.builtin;

import io.millrace.extension.Aggregator;
import io.millrace.extension.SqlFunction;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Aggregates that reduce the values to a number. */
public final class StatisticalAggregates {
    private StatisticalAggregates() {}

    @SqlFunction(
            name = "COUNT_DISTINCT",
            doc = "The number of distinct values: exact up to 1,024, and within about 1% beyond.",
            example = "COUNT_DISTINCT(x)",
            result = "3")
    public static <T> Aggregator.Merging<T, ByteBuffer, Long> countDistinct() {
        return new DistinctCounter<>();
    }

    @SqlFunction(
            name = "SUM_LIST",
            doc = "Adds up the elements of all arrays, starting at 0. Integers wrap.",
            example = "SUM_LIST(ARRAY[x, 1])",
            result = "14")
    public static Aggregator.Retracting<List<Integer>, Integer, Integer> sumOfInts() {
        return new ListSum<>(0, Integer::sum, (a, b) -> a - b);
    }

    @SqlFunction(name = "SUM_LIST")
    public static Aggregator.Retracting<List<Long>, Long, Long> sumOfLongs() {
        return new ListSum<>(0L, Long::sum, (a, b) -> a - b);
    }

    @SqlFunction(name = "SUM_LIST")
    public static Aggregator.Retracting<List<Double>, Double, Double> sumOfDoubles() {
        return new ListSum<>(0.0, Double::sum, (a, b) -> a - b);
    }

    private record ListSum<N>(N initial, BinaryOperator<N> plus, BinaryOperator<N> minus)
            implements Aggregator.Retracting<List<N>, N, N> {
        @Override
        public N add(N state, @Nullable List<N> value) {
            return plus.apply(state, total(value));
        }

        @Override
        public N retract(N state, @Nullable List<N> value) {
            return minus.apply(state, total(value));
        }

        private N total(@Nullable List<N> value) {
            return value == null
                    ? initial
                    : value.stream().filter(Objects::nonNull).reduce(initial, plus);
        }

        @Override
        public N merge(N earlier, N later) {
            return plus.apply(earlier, later);
        }

        @Override
        public N result(N state) {
            return state;
        }
    }

    @SqlFunction(
            name = "VAR_SAMP",
            doc = "The sample variance; 0 for fewer than two values.",
            example = "VAR_SAMP(x)",
            result = "0.9166666666666666")
    public static Aggregator.Retracting<Double, List<Double>, Double> variance() {
        return new Spread(variance -> variance);
    }

    @SqlFunction(
            name = "STDDEV_SAMPLE",
            doc = "The sample standard deviation; 0 for fewer than two values.",
            example = "ROUND(STDDEV_SAMPLE(x), 3)",
            result = "0.957")
    public static Aggregator.Retracting<Double, List<Double>, Double> deviation() {
        return new Spread(Math::sqrt);
    }

    @SqlFunction(
            name = "STDDEV_SAMP",
            doc = "STDDEV_SAMPLE under standard semantics. Under ksql semantics it is VAR_SAMP, as in ksqlDB.",
            example = "ROUND(STDDEV_SAMP(x), 3)",
            result = "0.917")
    public static Aggregator.Retracting<Double, List<Double>, Double> standardDeviation() {
        return deviation();
    }

    /**
     * The state is the count, the sum, and the sum of squared distances from the mean. Taking a value out is merging
     * with a group that holds it a negative number of times.
     */
    private record Spread(DoubleUnaryOperator finish) implements Aggregator.Retracting<Double, List<Double>, Double> {
        @Override
        public List<Double> initial() {
            return List.of(0.0, 0.0, 0.0);
        }

        @Override
        public List<Double> add(List<Double> state, @Nullable Double value) {
            if (value == null) {
                return state;
            }
            double count = state.get(0);
            double sum = state.get(1) + value;
            double gap = value * (count + 1) - sum;
            return List.of(count + 1, sum, count == 0 ? 0 : state.get(2) + gap * gap / (count * (count + 1)));
        }

        @Override
        public List<Double> retract(List<Double> state, @Nullable Double value) {
            return value == null ? state : merge(state, List.of(-1.0, -value, 0.0));
        }

        @Override
        public List<Double> merge(List<Double> earlier, List<Double> later) {
            double left = earlier.get(0);
            double right = later.get(0);
            if (left == 0 || right == 0) {
                return left == 0 ? later : earlier;
            }
            if (left + right == 0) {
                return initial();
            }
            double gap = later.get(1) * left - earlier.get(1) * right;
            double squares = earlier.get(2) + later.get(2) + gap * gap / (left * right * (left + right));
            return List.of(left + right, earlier.get(1) + later.get(1), Math.max(0, squares));
        }

        @Override
        public Double result(List<Double> state) {
            return state.get(0) < 2 ? 0 : finish.applyAsDouble(state.get(2) / (state.get(0) - 1));
        }
    }

    @SqlFunction(
            name = "CORRELATION",
            inputs = {"x", "y"},
            doc = "Pearson's coefficient over the pairs without a NULL; NaN if either side does not vary.",
            example = "CORRELATION(x, -x)",
            result = "-1.0")
    public static Aggregator.Retracting<List<Double>, List<Double>, Double> correlation() {
        return new Correlation();
    }

    /** The state is the count and the sums of x, y, x², y² and xy. */
    private static final class Correlation implements Aggregator.Retracting<List<Double>, List<Double>, Double> {
        @Override
        public List<Double> initial() {
            return Collections.nCopies(6, 0.0);
        }

        @Override
        public List<Double> add(List<Double> state, @Nullable List<Double> pair) {
            return combine(state, terms(pair), 1);
        }

        @Override
        public List<Double> retract(List<Double> state, @Nullable List<Double> pair) {
            return combine(state, terms(pair), -1);
        }

        @Override
        public List<Double> merge(List<Double> earlier, List<Double> later) {
            return combine(earlier, later, 1);
        }

        private List<Double> terms(@Nullable List<Double> pair) {
            if (pair == null || pair.get(0) == null || pair.get(1) == null) {
                return initial();
            }
            double x = pair.get(0);
            double y = pair.get(1);
            return List.of(1.0, x, y, x * x, y * y, x * y);
        }

        private static List<Double> combine(List<Double> sums, List<Double> terms, int sign) {
            return IntStream.range(0, sums.size())
                    .mapToObj(at -> sums.get(at) + sign * terms.get(at))
                    .toList();
        }

        @Override
        public Double result(List<Double> sums) {
            double count = sums.get(0);
            double x = sums.get(1);
            double y = sums.get(2);
            double spread = (count * sums.get(3) - x * x) * (count * sums.get(4) - y * y);
            return count < 2 || spread <= 0 ? Double.NaN : (count * sums.get(5) - x * y) / Math.sqrt(spread);
        }
    }
}
