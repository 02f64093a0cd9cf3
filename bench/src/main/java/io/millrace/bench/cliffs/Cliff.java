package io.millrace.bench.cliffs;

import static java.util.stream.Collectors.joining;

import io.millrace.bench.harness.Shuffle;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Ways in which a job can be large. Each is run at its size, and at a tenth of that. */
enum Cliff {
    HOT_KEY(3_000_000, "records and distinct values of one key"),
    STATE(2_000_000, "keys of 250 bytes, each written twice"),
    COLUMNS(100, "columns"),
    NESTING(50, "structs within each other"),
    ESCAPES(200, "escapes in a string"),
    PARTITIONS(64, "partitions for the same records"),
    HOPS(100, "windows for each record"),
    SESSIONS(1_000_000, "open sessions"),
    QUERIES(20, "queries on one topic");

    private static final String COPY = "SELECT *, 1 AS n FROM s";
    private static final String PAD = "x".repeat(240);

    final int size;
    final String unit;

    Cliff(int size, String unit) {
        this.size = size;
        this.unit = unit;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    Shape at(int count) {
        Shuffle order = new Shuffle(count);
        return switch (this) {
            case HOT_KEY ->
                new Shape(
                        count,
                        "v BIGINT",
                        i -> 0,
                        i -> value(order.at(i)),
                        "SELECT id, COUNT(DISTINCT v) AS n FROM s GROUP BY id");
            case STATE ->
                new Shape(
                        2 * count,
                        "v STRING",
                        order::at,
                        i -> value('"' + PAD + i + '"'),
                        "SELECT id, COUNT(*) AS n, LATEST_BY_OFFSET(v) AS v FROM s GROUP BY id");
            case COLUMNS ->
                new Shape(
                        500_000,
                        list(count, c -> "c" + c + " BIGINT"),
                        i -> i,
                        i -> "{" + list(count, c -> "\"c" + c + "\":" + (i + c)) + "}",
                        COPY);
            case NESTING ->
                new Shape(
                        500_000,
                        "v " + "STRUCT<v ".repeat(count) + "BIGINT" + ">".repeat(count),
                        i -> i,
                        i -> value("{\"v\":".repeat(count) + i + "}".repeat(count)),
                        COPY);
            case ESCAPES ->
                new Shape(
                        500_000,
                        "v STRING",
                        i -> i,
                        i -> value('"' + "a\\n\\u00e9\\\"\\\\".repeat(count / 4) + i + '"'),
                        COPY);
            case PARTITIONS ->
                new Shape(
                                3_000_000,
                                "v BIGINT",
                                i -> i,
                                i -> value(i % 100_003),
                                "SELECT v, COUNT(*) AS n FROM s GROUP BY v")
                        .spreadOver(count);
            case HOPS ->
                new Shape(
                                1_000_000,
                                "v BIGINT",
                                i -> i % 1_000,
                                Cliff::value,
                                "SELECT id, COUNT(*) AS n FROM s WINDOW HOPPING (SIZE %d SECONDS, ADVANCE BY 1 SECOND) GROUP BY id"
                                        .formatted(count))
                        .counting(count);
            case SESSIONS ->
                new Shape(
                        count,
                        "v BIGINT",
                        order::at,
                        Cliff::value,
                        "SELECT id, COUNT(*) AS n FROM s WINDOW SESSION (1 HOUR) GROUP BY id");
            case QUERIES ->
                new Shape(
                                2_000_000,
                                "v BIGINT",
                                i -> i % 10_000,
                                Cliff::value,
                                "SELECT id, COUNT(*) AS n, SUM(v) AS total FROM s GROUP BY id")
                        .readBy(count);
        };
    }

    private static String value(Object json) {
        return "{\"v\":" + json + "}";
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(","));
    }
}
