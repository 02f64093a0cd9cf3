package io.millrace.planner.function.builtin;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import io.millrace.extension.TriFunction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions of maps. */
public final class MapFunctions {
    private MapFunctions() {}

    public record Pair<K, V>(K k, V v) {}

    /** In the order that ksqlDB has for a map read from JSON: that of a hash table made for just so many entries. */
    private static <K, V> Map<K, V> ordered(Map<K, V> map) {
        Map<K, V> ordered = new HashMap<>(map.size());
        // Unlike putAll, this does not enlarge the table beforehand.
        map.forEach(ordered::put);
        return ordered;
    }

    @SqlFunction(
            name = "MAP_KEYS",
            doc = "The keys, in hash order.",
            example = "MAP_KEYS(MAP('a' := 1))",
            result = "[a]")
    public static <K, V> List<K> keys(Map<K, V> map) {
        return new ArrayList<>(ordered(map).keySet());
    }

    @SqlFunction(
            name = "MAP_VALUES",
            doc = "The values, in the order of MAP_KEYS.",
            example = "MAP_VALUES(MAP('a' := 1))",
            result = "[1]")
    public static <K, V> List<V> values(Map<K, V> map) {
        return new ArrayList<>(ordered(map).values());
    }

    @SqlFunction(
            name = "MAP_UNION",
            doc = "The entries of both maps; the second wins. A single NULL counts as empty.",
            example = "MAP_UNION(MAP('a' := 1, 'b' := 1), MAP('b' := 2))",
            result = "{a=1, b=2}")
    public static <K, V> @Nullable Map<K, V> union(
            @AcceptsNull @Nullable Map<K, V> first, @AcceptsNull @Nullable Map<K, V> second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        Map<K, V> both = new HashMap<>(first);
        both.putAll(second);
        return both;
    }

    @SqlFunction(
            name = "AS_MAP",
            doc = "Pairs keys with values by position. Missing values are NULL, and the last of equal keys wins.",
            example = "AS_MAP(ARRAY['a', 'b'], ARRAY[1])",
            result = "{a=1, b=null}")
    public static <K, V> Map<K, V> asMap(List<K> keys, List<V> values) {
        Map<K, V> map = new HashMap<>();
        for (int at = 0; at < keys.size(); at++) {
            map.put(keys.get(at), at < values.size() ? values.get(at) : null);
        }
        return map;
    }

    @SqlFunction(
            name = "ENTRIES",
            doc = "The entries as structs, sorted by key on request.",
            example = "ENTRIES(MAP('b' := 2, 'a' := 1), true)",
            result = "[Struct{K=a,V=1}, Struct{K=b,V=2}]")
    public static <K extends Comparable<K>, V> List<Pair<K, V>> entries(Map<K, V> map, boolean sorted) {
        Stream<Pair<K, V>> entries =
                ordered(map).entrySet().stream().map(entry -> new Pair<>(entry.getKey(), entry.getValue()));
        Comparator<Pair<K, V>> byKey =
                Comparator.comparing(Pair::k, Comparator.nullsLast(Comparator.<K>naturalOrder()));
        return (sorted ? entries.sorted(byKey) : entries).toList();
    }

    @SqlFunction(name = "TRANSFORM")
    public static <K, V, L, W> Map<L, W> transform(
            Map<K, V> map, BiFunction<K, V, L> newKey, BiFunction<K, V, W> newValue) {
        Map<L, W> transformed = new HashMap<>();
        Limits.Total total = new Limits.Total();
        map.forEach((key, value) ->
                transformed.put(total.add(newKey.apply(key, value)), total.add(newValue.apply(key, value))));
        if (transformed.size() < map.size()) {
            throw new EvaluationException("two entries are given the same key");
        }
        return transformed;
    }

    @SqlFunction(name = "FILTER")
    public static <K, V> Map<K, V> filter(Map<K, V> map, BiFunction<K, V, Boolean> condition) {
        Map<K, V> kept = new HashMap<>(map);
        kept.entrySet().removeIf(entry -> !Boolean.TRUE.equals(condition.apply(entry.getKey(), entry.getValue())));
        return kept;
    }

    @SqlFunction(name = "REDUCE")
    public static <K, V, S> @Nullable S reduce(
            @AcceptsNull @Nullable Map<K, V> map, S initial, TriFunction<S, K, V, S> step) {
        S state = initial;
        for (Map.Entry<K, V> entry :
                map == null ? Set.<Map.Entry<K, V>>of() : ordered(map).entrySet()) {
            state = step.apply(state, entry.getKey(), entry.getValue());
        }
        return state;
    }
}
