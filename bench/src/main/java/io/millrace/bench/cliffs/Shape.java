package io.millrace.bench.cliffs;

import io.millrace.bench.harness.Broker;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;

/**
 * A backlog and the queries over it. The stream is named {@code s}, and its key is {@code id}.
 *
 * @param select has a column {@code n}
 * @param total what {@code n} adds up to over the result
 */
record Shape(
        int records,
        String columns,
        IntToLongFunction key,
        IntFunction<String> json,
        String select,
        long total,
        int partitions,
        int queries) {
    /** Each record counts once in the result of one query. */
    Shape(int records, String columns, IntToLongFunction key, IntFunction<String> json, String select) {
        this(records, columns, key, json, select, records, Broker.PARTITIONS, 1);
    }

    Shape counting(long times) {
        return new Shape(records, columns, key, json, select, times * records, partitions, queries);
    }

    Shape spreadOver(int count) {
        return new Shape(records, columns, key, json, select, total, count, queries);
    }

    Shape readBy(int count) {
        return new Shape(records, columns, key, json, select, total, partitions, count);
    }

    boolean isTable() {
        return select.contains("GROUP BY");
    }
}
