package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.DuckDb;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random pull queries must give DuckDB's answer, on one node and then on two. {@code -Dpulls=N} sets how many for each,
 * and {@code -Dseed=N} the first.
 */
@Tag("slow")
class PullRandomTest {
    static final List<String> WORDS = List.of("", "a", "ab", "b", "B", "é");

    private static final int PULLS = Integer.getInteger("pulls", 250);
    private static final long FIRST_SEED = Long.getLong("seed", 0);
    private static final Map<String, String> STANDARD = Map.of("millrace.sql.semantics", "standard");

    private final Random random = new Random(1);
    private final List<String> mismatches = new ArrayList<>();

    @Test
    void answersEqualDuckDbs(@TempDir Path directory) throws SQLException {
        try (DuckDb duck = new DuckDb();
                Node first = Node.start(directory.resolve("first"))) {
            fill(first.api(), duck);
            compare(duck, FIRST_SEED, first.api());
            try (Node second = Node.start(
                    directory.resolve("second"),
                    "--bootstrap-servers",
                    first.kafka().address())) {
                Eventually.holds(() -> assertThat(
                                first.api().get("/clusterStatus").json().findValues("activeStandbyPerQuery"))
                        .hasSize(2)
                        .allMatch(node ->
                                node.findValues("activePartitions").stream().anyMatch(held -> !held.isEmpty())));
                compare(duck, FIRST_SEED + PULLS, first.api(), second.api());
            }
        }
    }

    private String whole() {
        return random.nextInt(6) == 0 ? "NULL" : Integer.toString(random.nextInt(1 + random.nextInt(10)));
    }

    private String text() {
        return random.nextInt(6) == 0 ? "NULL" : "'" + WORDS.get(random.nextInt(WORDS.size())) + "'";
    }

    /** The tables' keys are written several times, and some are deleted. */
    private void fill(Api api, DuckDb duck) throws SQLException {
        StringBuilder rows = new StringBuilder();
        for (int row = 0; row < 40; row++) {
            String decimal =
                    random.nextInt(6) == 0 ? "NULL" : random.nextInt(3) + (random.nextBoolean() ? ".50" : ".00");
            rows.append("INSERT INTO people VALUES (%d, %s, %s, %s, %s);"
                            .formatted(random.nextInt(25) - 3, whole(), whole(), text(), decimal))
                    .append("INSERT INTO places VALUES (%d, %s, %s);".formatted(random.nextInt(12), whole(), text()))
                    .append("INSERT INTO events VALUES (%d, %s, %s);".formatted(random.nextInt(6), whole(), text()));
        }
        String deletes = "DELETE FROM people WHERE id IN (2, 9); DELETE FROM places WHERE id = 4;";
        String pairs =
                "CREATE TABLE pairs %s AS SELECT a, s, COUNT(*) AS n FROM events WHERE a IS NOT NULL AND s IS NOT NULL GROUP BY a, s;";
        String people = "CREATE TABLE people (id INT PRIMARY KEY, a INT, b BIGINT, s STRING, d DECIMAL(6, 2))";
        String places = "CREATE TABLE places (id BIGINT PRIMARY KEY, a INT, s STRING)";
        duck.execute(people + ";" + places + "; CREATE TABLE events (id INT, a INT, s STRING);"
                + rows.toString().replace("INSERT INTO p", "INSERT OR REPLACE INTO p") + deletes + pairs.formatted(""));
        String with = " WITH (kafka_topic='%s', partitions=%d, format='JSON');";
        api.ksql(people + with.formatted("people", 4) + places + with.formatted("places", 3)
                + "CREATE STREAM events (id INT KEY, a INT, s STRING)" + with.formatted("events", 4)
                + pairs.formatted("WITH (key_format='JSON')") + rows + deletes);
        assertThat(ask(
                                api,
                                "SELECT COUNT(*) FROM people, places, pairs;",
                                Map.of("millrace.query.pull.wait.ms", "100000"))
                        .status())
                .isEqualTo(200);
    }

    private static Api.Reply ask(Api api, String sql, Map<String, String> properties) {
        return api.post("/query-stream", Api.json(Map.of("sql", sql, "properties", properties)));
    }

    private void compare(DuckDb duck, long firstSeed, Api... nodes) throws SQLException {
        int withRows = 0;
        for (long seed = firstSeed; seed < firstSeed + PULLS; seed++) {
            RandomPulls.Select select = RandomPulls.of(seed);
            List<String> expected = new ArrayList<>(duck.rows(select.sql()).stream()
                    .map(row -> spelt(row.stream()))
                    .toList());
            withRows += expected.isEmpty() ? 0 : 1;
            // The second run is of the cached plan.
            for (int run = 0; run < 2; run++) {
                List<String> actual = rows(ask(nodes[(int) (seed % nodes.length)], select.sql(), STANDARD));
                if (!select.sorted()) {
                    Collections.sort(expected);
                    Collections.sort(actual);
                }
                if (!actual.equals(expected)) {
                    mismatches.add("%nseed %d: %s%n  DuckDB:   %s%n  Millrace: %s"
                            .formatted(seed, select.sql(), expected, actual));
                    break;
                }
            }
        }
        assertThat(mismatches.stream()
                        .sorted(Comparator.comparing(String::length))
                        .limit(8))
                .as("%d differ", mismatches.size())
                .isEmpty();
        assertThat(withRows).as("queries that have rows").isGreaterThanOrEqualTo(PULLS / 2);
    }

    private static List<String> rows(Api.Reply reply) {
        return reply.body()
                .lines()
                .skip(reply.status() == 200 ? 1 : 0)
                .map(Api::parse)
                .map(row -> row.isArray()
                        ? spelt(row.valueStream()
                                .map(value -> value.isNumber() ? value.numberValue() : value.textValue()))
                        : row.path("message").asText())
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** Numbers of different types are the same if their values are. */
    private static String spelt(Stream<?> values) {
        return values.map(value -> value instanceof Number
                        ? new BigDecimal(value.toString()).stripTrailingZeros().toPlainString()
                        : value == null ? "NULL" : "'" + value + "'")
                .collect(Collectors.joining(" "));
    }
}
