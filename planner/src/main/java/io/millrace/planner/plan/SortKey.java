package io.millrace.planner.plan;

import java.util.List;
import java.util.function.UnaryOperator;

/** One column of an ORDER BY. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {
    static List<SortKey> moved(List<SortKey> keys, UnaryOperator<Integer> moved) {
        return keys.stream()
                .map(key -> new SortKey(moved.apply(key.column), key.descending, key.nullsFirst))
                .toList();
    }
}
