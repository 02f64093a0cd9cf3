package io.millrace.planner.function.builtin;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import io.millrace.planner.expr.ValueText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions of arrays. Among elements, NULL equals NULL. */
public final class ArrayFunctions {
    private ArrayFunctions() {}

    @SqlFunction(
            name = "ARRAY_LENGTH",
            doc = "The number of elements.",
            example = "ARRAY_LENGTH(ARRAY[7, NULL])",
            result = "2")
    public static <T> int length(List<T> array) {
        return array.size();
    }

    @SqlFunction(
            name = "ARRAY_CONTAINS",
            doc = "Whether an element equals the value. A NULL array gives false.",
            example = "ARRAY_CONTAINS(ARRAY[1, 2], 2)",
            result = "true")
    public static <T> boolean contains(@AcceptsNull @Nullable List<T> array, @AcceptsNull @Nullable T value) {
        return array != null && array.stream().anyMatch(element -> Objects.equals(element, value));
    }

    @SqlFunction(
            name = "ARRAY_CONCAT",
            doc = "One array after the other. A single NULL counts as empty.",
            example = "ARRAY_CONCAT(ARRAY[1], ARRAY[1, 2])",
            result = "[1, 1, 2]")
    public static <T> @Nullable List<T> concat(
            @AcceptsNull @Nullable List<T> first, @AcceptsNull @Nullable List<T> second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        List<T> both = new ArrayList<>(Limits.elements((long) first.size() + second.size()));
        both.addAll(first);
        both.addAll(second);
        return both;
    }

    @SqlFunction(
            name = "ARRAY_DISTINCT",
            doc = "The first of each set of equal elements.",
            example = "ARRAY_DISTINCT(ARRAY[2, 1, 2])",
            result = "[2, 1]")
    public static <T> List<T> distinct(List<T> array) {
        return array.stream().distinct().toList();
    }

    @SqlFunction(
            name = "ARRAY_UNION",
            doc = "The distinct elements of either array.",
            example = "ARRAY_UNION(ARRAY[1, 2], ARRAY[2, 3])",
            result = "[1, 2, 3]")
    public static <T> List<T> union(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    @SqlFunction(
            name = "ARRAY_INTERSECT",
            doc = "The distinct elements of both arrays.",
            example = "ARRAY_INTERSECT(ARRAY[1, 2], ARRAY[2, 3])",
            result = "[2]")
    public static <T> List<T> intersect(List<T> first, List<T> second) {
        return first.stream().distinct().filter(new HashSet<>(second)::contains).toList();
    }

    @SqlFunction(
            name = "ARRAY_EXCEPT",
            doc = "The distinct elements of the first array that the second lacks.",
            example = "ARRAY_EXCEPT(ARRAY[1, 2], ARRAY[2, 3])",
            result = "[1]")
    public static <T> List<T> except(List<T> first, List<T> second) {
        return first.stream().filter(new HashSet<>(second)::add).toList();
    }

    @SqlFunction(
            name = "ARRAY_REMOVE",
            doc = "Removes every element that equals the value, which may be NULL.",
            example = "ARRAY_REMOVE(ARRAY[1, 2, 1], 1)",
            result = "[2]")
    public static <T> List<T> remove(List<T> array, @AcceptsNull @Nullable T value) {
        return array.stream().filter(element -> !Objects.equals(element, value)).toList();
    }

    @SqlFunction(
            name = "ARRAY_MAX",
            doc = "The greatest element that is not NULL.",
            example = "ARRAY_MAX(ARRAY[1, NULL, 3])",
            result = "3")
    public static <T extends Comparable<T>> @Nullable T max(List<T> array) {
        return NumericFunctions.extreme(null, array, 1);
    }

    @SqlFunction(
            name = "ARRAY_MIN",
            doc = "The least element that is not NULL.",
            example = "ARRAY_MIN(ARRAY[1, NULL, 3])",
            result = "1")
    public static <T extends Comparable<T>> @Nullable T min(List<T> array) {
        return NumericFunctions.extreme(null, array, -1);
    }

    @SqlFunction(
            name = "ARRAY_SORT",
            doc =
                    "Sorts in the direction 'ASC' (the default) or 'DESC', with NULLs last. Another direction gives NULL.",
            example = "ARRAY_SORT(ARRAY[1, NULL, 3], 'DESC')",
            result = "[3, 1, null]")
    public static <T extends Comparable<T>> List<T> sort(List<T> array) {
        return sorted(array, Comparator.naturalOrder());
    }

    @SqlFunction(name = "ARRAY_SORT")
    public static <T extends Comparable<T>> @Nullable List<T> sort(List<T> array, String direction) {
        return switch (direction.toUpperCase(Locale.ROOT)) {
            case "ASC", "ASCENDING" -> sort(array);
            case "DESC", "DESCENDING" -> sorted(array, Comparator.reverseOrder());
            default -> null;
        };
    }

    private static <T> List<T> sorted(List<T> array, Comparator<T> order) {
        return array.stream().sorted(Comparator.nullsLast(order)).toList();
    }

    @SqlFunction(
            name = "ARRAY_JOIN",
            doc = "The elements as text, between commas or another delimiter. NULL is written as null.",
            example = "ARRAY_JOIN(ARRAY[1, NULL], '/')",
            result = "1/null")
    public static <T> String join(List<T> array) {
        return join(array, ",");
    }

    @SqlFunction(name = "ARRAY_JOIN")
    public static <T> String join(List<T> array, @AcceptsNull @Nullable String delimiter) {
        return StringFunctions.join(
                delimiter == null ? "" : delimiter,
                array.stream().map(ValueText::format).toList());
    }

    @SqlFunction(
            name = "SLICE",
            doc =
                    "The elements from one position to another, both included. A NULL position is that end of the array; one outside it gives NULL.",
            example = "SLICE(ARRAY[5, 6, 7], 2, NULL)",
            result = "[6, 7]")
    public static <T> @Nullable List<T> slice(
            List<T> array, @AcceptsNull @Nullable Integer from, @AcceptsNull @Nullable Integer to) {
        long start = from == null ? 0 : from - 1L;
        int end = to == null ? array.size() : to;
        if (start < 0 || end > array.size()) {
            return null;
        }
        if (start > end) {
            throw new EvaluationException("the slice starts after its end");
        }
        return new ArrayList<>(array.subList((int) start, end));
    }

    @SqlFunction(
            name = "GENERATE_SERIES",
            doc = "The numbers from a start to an end, both included. The default step is 1 or -1.",
            example = "GENERATE_SERIES(1, 7, 3)",
            result = "[1, 4, 7]")
    public static List<Integer> series(int start, int end) {
        return series(start, end, end < start ? -1 : 1);
    }

    @SqlFunction(name = "GENERATE_SERIES")
    public static List<Integer> series(int start, int end, int step) {
        return steps(start, end, step).mapToObj(value -> (int) value).toList();
    }

    @SqlFunction(name = "GENERATE_SERIES")
    public static List<Long> series(long start, long end) {
        return series(start, end, end < start ? -1 : 1);
    }

    @SqlFunction(name = "GENERATE_SERIES")
    public static List<Long> series(long start, long end, int step) {
        return steps(start, end, step).boxed().toList();
    }

    private static LongStream steps(long start, long end, int step) {
        if (step == 0 || (start != end && (end < start) != (step < 0))) {
            throw new EvaluationException("a step of " + step + " never leads from " + start + " to " + end);
        }
        long strides = Long.divideUnsigned(step > 0 ? end - start : start - end, Math.abs((long) step));
        int count = Limits.elements(strides < 0 || strides == Long.MAX_VALUE ? Long.MAX_VALUE : strides + 1);
        return LongStream.range(0, count).map(taken -> start + taken * step);
    }

    @SqlFunction(
            name = "TRANSFORM",
            doc =
                    "Applies a lambda to each element of an array, or two to each entry of a map, to give its new key and value.",
            example = "TRANSFORM(ARRAY[1, 2], n => n * 10)",
            result = "[10, 20]")
    public static <T, R> List<R> transform(List<T> array, Function<T, R> function) {
        return array.stream().map(function).map(new Limits.Total()::add).toList();
    }

    @SqlFunction(
            name = "FILTER",
            doc = "Keeps the elements or entries for which a lambda is true.",
            example = "FILTER(ARRAY[1, 2, 3], n => n <> 2)",
            result = "[1, 3]")
    public static <T> List<T> filter(List<T> array, Function<T, Boolean> condition) {
        return array.stream()
                .filter(element -> Boolean.TRUE.equals(condition.apply(element)))
                .toList();
    }

    @SqlFunction(
            name = "REDUCE",
            doc = "Folds an array or map into a state, from the left. A NULL one gives the initial state.",
            example = "REDUCE(ARRAY[1, 2, 3], 0, (total, n) => total + n)",
            result = "6")
    public static <T, S> S reduce(@AcceptsNull @Nullable List<T> array, S initial, BiFunction<S, T, S> step) {
        S state = initial;
        for (T element : array == null ? List.<T>of() : array) {
            state = step.apply(state, element);
        }
        return state;
    }
}
