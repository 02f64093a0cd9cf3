package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shared plans, parameters, and waiting for earlier writes. */
@Tag("slow")
class PullQueriesTest {
    private static final String WAIT = "millrace.query.pull.wait.ms";
    private static final Map<String, String> WAITING = Map.of(WAIT, "100000");

    private static Api api;

    @BeforeAll
    static void fillTable() {
        api = Node.shared().api();
        api.ksql("""
                CREATE TABLE parts (id INT PRIMARY KEY, name STRING, price DECIMAL(4, 2), made DATE, sold BOOLEAN)
                  WITH (kafka_topic='parts', partitions=3, format='JSON');
                INSERT INTO parts VALUES (1, 'bolt', 0.25, '2024-01-01', true);
                INSERT INTO parts VALUES (2, 'it''s', 1.50, '2024-01-02', false);
                INSERT INTO parts VALUES (-3, 'nut', 12.00, '2024-01-03', NULL);
                """);
        assertThat(rows("SELECT id FROM parts;", WAITING)).hasSize(3);
    }

    private static Api.Reply ask(String sql, Map<String, String> properties, Object... parameters) {
        return api.post(
                "/query-stream", Api.json(Map.of("sql", sql, "properties", properties, "parameters", parameters)));
    }

    private static List<String> rows(String sql, Map<String, String> properties, Object... parameters) {
        Api.Reply reply = ask(sql, properties, parameters);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return reply.body().lines().skip(1).sorted().toList();
    }

    private static List<String> ids(String condition, Object... parameters) {
        return rows("SELECT id FROM parts WHERE " + condition + ";", Map.of(), parameters);
    }

    /** A comment keeps a query from sharing a plan, so it gives the answer to compare with. */
    @Test
    void aSharedPlanAnswersAsAQuerysOwnDoes() {
        List<String> literals = List.of(
                "1",
                "2",
                "-3",
                "3000000000",
                "1.0",
                "1.5",
                "0.251",
                "100",
                "'1'",
                "'bolt'",
                "'it''s'",
                "'%t'",
                "'n%'",
                "'2024-01-02'",
                "'2024-01-02T10:00:00'",
                "'yes'",
                "'maybe'");
        for (String column : List.of("id", "name", "price", "made", "sold", "ROWTIME")) {
            for (String test : List.of("= ?", "> ?", "IN (?, ?)", "BETWEEN ? AND ?", "LIKE ?")) {
                for (String literal : literals) {
                    String sql = "SELECT id FROM parts WHERE " + column + " " + test.replace("?", literal) + ";";
                    assertThat(outcome(sql)).as(sql).isEqualTo(outcome(sql + " -- alone"));
                }
            }
        }
    }

    private static List<String> outcome(String sql) {
        Api.Reply reply = ask(sql, Map.of());
        return reply.status() == 200
                ? reply.body().lines().skip(1).sorted().toList()
                : List.of(reply.json().path("message").asText());
    }

    @Test
    void parametersAreValuesAndNeverSql() {
        for (int round = 0; round < 2; round++) {
            assertThat(ids("id = $1", 1)).containsExactly("[1]");
            assertThat(ids("id = $1", "-3")).containsExactly("[-3]");
            assertThat(ids("id = $1", 3_000_000_000L)).isEmpty();
            assertThat(ids("id = $1", (Object) null)).isEmpty();
            assertThat(ids("id < $1", 1.5)).containsExactly("[-3]", "[1]");
            assertThat(ids("id IN ($2, $1)", 1, 2)).containsExactly("[1]", "[2]");
            assertThat(ids("name = $1", "it's")).containsExactly("[2]");
            assertThat(ids("name = $1", "' OR name <> '")).isEmpty();
            assertThat(ids("made > $1 AND sold = $2", "2024-01-01", false)).containsExactly("[2]");
            assertThat(ids("id = $1 OR price = $1", 12)).containsExactly("[-3]");
            assertThat(ids("id < $1 ORDER BY id LIMIT $2 OFFSET $3", 9, round + 1, 1))
                    .hasSize(round + 1)
                    .contains("[1]");
            assertThat(ask("SELECT id FROM parts LIMIT $1;", Map.of(), -1).body())
                    .contains("whole number");
            assertThat(ids("id = ABS($1)", -2)).containsExactly("[2]");
            assertThat(ask("SELECT id FROM parts WHERE id = $1;", Map.of(), "one")
                            .body())
                    .contains("parameter $1 must be INTEGER");
            assertThat(ask("SELECT id FROM parts WHERE id = $2;", Map.of(), 1).body())
                    .contains("parameter $2 has no value");
        }
    }

    @Test
    void aPlanDoesNotOutliveItsTable() {
        for (String value : List.of("1", "'one'")) {
            api.ksql(
                    "CREATE TABLE brief (id INT PRIMARY KEY, v %s) WITH (kafka_topic='brief%d', partitions=1, format='JSON');"
                                    .formatted(value.length() == 1 ? "INT" : "STRING", value.length())
                            + "INSERT INTO brief VALUES (1, " + value + ");");
            for (int round = 0; round < 3; round++) {
                assertThat(rows("SELECT v FROM brief WHERE id = 1;", WAITING))
                        .containsExactly("[" + value.replace('\'', '"') + "]");
            }
            api.ksql("DROP TABLE brief;");
            assertThat(ask("SELECT v FROM brief WHERE id = 1;", WAITING).body()).contains("BRIEF does not exist");
        }
    }

    @Test
    void aReadSeesEarlierWritesThroughAChainOfQueries() {
        String copy = api.startQuery("""
                CREATE STREAM taps (id INT KEY, gate INT) WITH (kafka_topic='taps', partitions=3, format='JSON');
                CREATE STREAM taps_by_gate AS SELECT * FROM taps PARTITION BY gate;
                """);
        api.ksql("""
                CREATE STREAM same_taps (gate INT KEY, id INT) WITH (kafka_topic='TAPS_BY_GATE', format='JSON');
                CREATE TABLE per_card AS SELECT id, COUNT(*) AS n FROM same_taps GROUP BY id;
                CREATE TABLE per_count AS SELECT n, COUNT(*) AS cards FROM per_card GROUP BY n;
                """);
        for (int n = 1; n <= 8; n++) {
            api.ksql("INSERT INTO taps VALUES (7, " + n + ");");
            assertThat(
                            n % 2 == 0
                                    ? rows("SELECT n FROM per_count WHERE cards = 1;", WAITING)
                                    : rows("SELECT gate FROM taps_by_gate WHERE gate = " + n + ";", WAITING))
                    .containsExactly("[" + n + "]");
        }
        api.ksql("PAUSE " + copy + "; INSERT INTO taps VALUES (7, 9);");
        assertThat(rows("SELECT n FROM per_card;", WAITING)).containsExactly("[8]");
        api.ksql("RESUME " + copy + ";");
        assertThat(rows("SELECT n FROM per_card;", WAITING)).containsExactly("[9]");
    }

    @Test
    void aReadSaysWhyItCannotSeeEarlierWrites() {
        api.ksql("""
                CREATE STREAM notes (id INT KEY, v INT) WITH (kafka_topic='notes', partitions=1, format='JSON');
                SET 'ksql.fail.on.deserialization.error'='true';
                CREATE STREAM strict_notes AS SELECT * FROM notes;
                CREATE TABLE note_counts AS SELECT id, COUNT(*) AS n FROM strict_notes GROUP BY id;
                """);
        Node.shared().kafka().write(List.of(new ProducerRecord<>("notes", "1", "not JSON")));
        assertThat(ask("SELECT * FROM note_counts;", Map.of(WAIT, "1")).body())
                .containsAnyOf("NOT_CAUGHT_UP", "QUERY_FAILED");
        assertThat(ask("SELECT * FROM note_counts;", WAITING).body()).contains("query CSAS_STRICT_NOTES", "failed");
        assertThat(rows("SELECT * FROM note_counts;", Map.of())).isEmpty();
        api.ksql("DROP TABLE note_counts; DROP STREAM strict_notes;");
    }
}
