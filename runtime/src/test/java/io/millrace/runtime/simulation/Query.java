package io.millrace.runtime.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The queries that a schedule runs, each with what its committed output must be. */
enum Query {
    /** Each input once, in its partition's order. */
    COPY("CREATE STREAM copy AS SELECT k, id FROM events") {
        @Override
        void check(List<Workload.Event> input, List<Output> output) {
            requireSame(
                    group(output, Output::key, row -> row.value().path("ID").asInt()),
                    group(input, Workload.Event::key, Workload.Event::id));
        }
    },
    /** Every update extends the one before, and the last holds all of the key's inputs in order. */
    LISTS("CREATE TABLE lists AS SELECT k, COLLECT_LIST(id) AS ids FROM events GROUP BY k") {
        @Override
        void check(List<Workload.Event> input, List<Output> output) {
            Map<String, List<Integer>> latest = new TreeMap<>();
            for (Output row : output) {
                List<Integer> ids = new ArrayList<>();
                row.value().path("IDS").forEach(id -> ids.add(id.asInt()));
                List<Integer> before = latest.getOrDefault(row.key(), List.of());
                if (ids.size() <= before.size()
                        || !ids.subList(0, before.size()).equals(before)) {
                    throw new AssertionError(ids + " does not extend " + before);
                }
                latest.put(row.key(), ids);
            }
            requireSame(latest, group(input, Workload.Event::key, Workload.Event::id));
        }
    },
    /** Through a repartition, aggregated partially before it. */
    TOTALS("CREATE TABLE totals AS SELECT g, COUNT(*) AS n, SUM(id) AS total FROM events GROUP BY g") {
        @Override
        void check(List<Workload.Event> input, List<Output> output) {
            Map<String, String> latest = new TreeMap<>();
            output.forEach(row -> latest.put(row.key(), row.totals()));
            requireSame(latest, totals(input, Workload.Event::group));
        }
    },
    /** Each window once and whole, although it closes by clocks that cross a repartition. */
    FINALS(
            "CREATE TABLE finals AS SELECT g, AS_VALUE(g) AS name, WINDOWSTART AS opened, COUNT(*) AS n, SUM(id) AS total"
                    + " FROM events WINDOW TUMBLING (SIZE 5 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY g EMIT FINAL") {
        @Override
        void check(List<Workload.Event> input, List<Output> output) {
            Map<String, String> windows = new TreeMap<>();
            for (Output row : output) {
                String window =
                        row.value().path("NAME").asText() + "@" + row.value().path("OPENED");
                assertThat(windows.put(window, row.totals()))
                        .as("an earlier result for %s", window)
                        .isNull();
            }
            List<Workload.Event> closed = input.stream()
                    .filter(event -> event.timeMillis() < Workload.LAST_MILLIS)
                    .toList();
            requireSame(windows, totals(closed, event -> event.group() + "@" + event.timeMillis() / 5_000 * 5_000));
        }
    },
    /** Each pair once, from a join that keeps both sides. */
    PAIRS("CREATE STREAM pairs AS SELECT a.k, a.id AS a, b.id AS b FROM events a"
            + " JOIN echoes b WITHIN 2 SECONDS GRACE PERIOD 0 SECONDS ON a.k = b.k") {
        @Override
        void check(List<Workload.Event> input, List<Output> output) {
            List<String> pairs = new ArrayList<>();
            for (Workload.Event left : input) {
                input.stream()
                        .filter(right -> right.key().equals(left.key())
                                && Math.abs(right.timeMillis() - left.timeMillis()) <= 2_000)
                        .forEach(right -> pairs.add(left.id() + "+" + right.id()));
            }
            assertThat(output.stream()
                            .map(row ->
                                    row.value().path("A") + "+" + row.value().path("B"))
                            .sorted()
                            .toList())
                    .isEqualTo(pairs.stream().sorted().toList());
        }
    };

    record Output(String key, JsonNode value) {
        String totals() {
            return value.path("N") + " rows, sum " + value.path("TOTAL");
        }
    }

    final String sql;

    Query(String sql) {
        this.sql = sql;
    }

    /** Both are committed, and in the order of their partitions. */
    abstract void check(List<Workload.Event> input, List<Output> output);

    private static <T> void requireSame(Map<String, T> actual, Map<String, T> expected) {
        Stream.concat(expected.keySet().stream(), actual.keySet().stream()).forEach(key -> {
            if (!Objects.equals(actual.get(key), expected.get(key))) {
                throw new AssertionError(key + " has " + actual.get(key) + " instead of " + expected.get(key));
            }
        });
    }

    private static <T> Map<String, List<Integer>> group(
            List<T> rows, Function<T, String> key, Function<T, Integer> id) {
        return rows.stream()
                .collect(Collectors.groupingBy(key, TreeMap::new, Collectors.mapping(id, Collectors.toList())));
    }

    private static Map<String, String> totals(List<Workload.Event> input, Function<Workload.Event, String> key) {
        Map<String, String> totals = new TreeMap<>();
        group(input, key, Workload.Event::id)
                .forEach((name, ids) -> totals.put(
                        name,
                        ids.size() + " rows, sum "
                                + ids.stream().mapToInt(id -> id).sum()));
        return totals;
    }
}
