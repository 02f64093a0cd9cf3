package io.millrace.system.server;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.bench.nexmark.Nexmark;
import io.millrace.bench.nexmark.NexmarkSql;
import io.millrace.system.DuckDb;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each Nexmark query on a real server, over four partitions, against DuckDB's batch answer. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class NexmarkQueriesTest {
    /** Slow enough that no two bids tie in time, and that they span several windows and two days. */
    private static final Nexmark EVENTS =
            new Nexmark(Instant.parse("2024-03-09T23:59:25Z").toEpochMilli(), 250, true);

    private static final int COUNT = 15_000;
    private static final MathContext DIGITS = new MathContext(13);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSS");

    private static final String FUNCTIONS = """
        CREATE MACRO date_bin(length, t) AS time_bucket(length, t);
        CREATE MACRO format_timestamp(t, pattern) AS CASE pattern WHEN 'yyyy-MM-dd' THEN strftime(t, '%Y-%m-%d') WHEN 'HH:mm' THEN strftime(t, '%H:%M') END;
        CREATE MACRO url_extract_parameter(url, name) AS nullif(regexp_extract(url, '[?&]' || name || '=([^&]*)', 1), '');
        """;

    /** DuckDB runs the same text, unless that has a WINDOW clause. */
    private static final Map<String, String> WINDOWED = Map.of(
            "q5", """
            SELECT auction, epoch_ms(dateTime) // 2000 * 2000 - back AS opens, COUNT(*) AS bids
            FROM bid, range(0, 10000, 2000) steps(back) GROUP BY auction, opens
            QUALIFY RANK() OVER (PARTITION BY opens ORDER BY bids DESC) = 1""",
            "q8", """
            SELECT DISTINCT p.id, p.name, epoch_ms(p.dateTime) // 10000 * 10000 AS opens FROM person p JOIN auction a
            ON p.id = a.seller AND epoch_ms(p.dateTime) // 10000 = epoch_ms(a.dateTime) // 10000""",
            "q11", """
            WITH gaps AS (SELECT bidder, epoch_ms(dateTime) AS t, t - LAG(t) OVER (PARTITION BY bidder ORDER BY t) AS gap FROM bid),
            sessions AS (SELECT *, COUNT(*) FILTER (gap > 10000) OVER (PARTITION BY bidder ORDER BY t) AS number FROM gaps)
            SELECT bidder, COUNT(*) AS bids, MIN(t) AS opens, MAX(t) AS closes FROM sessions GROUP BY bidder, number""",
            "q12", "SELECT bidder, COUNT(*) AS bids FROM bid GROUP BY bidder");

    private Node node;
    private DuckDb duck;

    @BeforeAll
    void load(@TempDir Path directory) throws IOException, SQLException {
        node = Node.start(directory.resolve("node"));
        node.api().ksql(NexmarkSql.sources());
        duck = new DuckDb();
        Map<String, List<String>> byTopic = EVENTS.all(COUNT)
                .collect(groupingBy(Nexmark.Event::topic, mapping(event -> Kafka.text(event.json()), toList())));
        try (KafkaProducer<Long, byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", node.kafka().address()), new LongSerializer(), new ByteArraySerializer())) {
            EVENTS.all(COUNT).forEach(event -> {
                var unused = producer.send(
                        new ProducerRecord<>(event.topic(), null, event.timeMillis(), event.key(), event.json()));
            });
            duck.execute(FUNCTIONS);
            for (String topic : byTopic.keySet()) {
                String times = switch (topic) {
                    case "side_input" -> "";
                    case "auction" -> "REPLACE (epoch_ms(dateTime) AS dateTime, epoch_ms(expires) AS expires)";
                    default -> "REPLACE (epoch_ms(dateTime) AS dateTime)";
                };
                duck.execute("CREATE TABLE %s AS SELECT * %s FROM read_json('%s')"
                        .formatted(topic, times, Files.write(directory.resolve(topic + ".jsonl"), byTopic.get(topic))));
            }
        }
    }

    @AfterAll
    void stop() throws SQLException {
        node.close();
        duck.close();
    }

    @Test
    void allAreThere() {
        assertThat(NexmarkSql.queries())
                .map(NexmarkSql.Query::name)
                .isEqualTo(
                        IntStream.range(0, 23).mapToObj(number -> "q" + number).toList());
    }

    @ParameterizedTest
    @MethodSource("queries")
    void equalsTheBatchAnswer(NexmarkSql.Query query) throws SQLException {
        String batch = WINDOWED.getOrDefault(query.name(), query.select());
        List<String> columns = duck.rows("DESCRIBE " + batch).stream()
                .map(column -> column.get(0).toString())
                .toList();
        List<String> expected = duck.rows(batch).stream()
                .map(row -> row.stream().map(NexmarkQueriesTest::text).collect(joining("|")))
                .sorted()
                .toList();
        assertThat(expected).isNotEmpty();

        String settings = NexmarkSql.SETTINGS.entrySet().stream()
                .map(setting -> "SET '%s'='%s';".formatted(setting.getKey(), setting.getValue()))
                .collect(joining());
        String id = node.api().startQuery(settings + query.create());
        Eventually.holds(() -> {
            node.api().awaitCaughtUp(id);
            List<String> actual = answer(query, String.join(", ", columns));
            assertThat(actual.size()).as("rows").isEqualTo(expected.size());
            IntStream.range(0, actual.size())
                    .forEach(row -> assertThat(actual.get(row)).isEqualTo(expected.get(row)));
        });
        node.api().ksql("TERMINATE " + id + ";");
    }

    static List<NexmarkSql.Query> queries() {
        return NexmarkSql.queries().stream()
                .filter(query -> query.name().matches(System.getProperty("nexmark", ".*")))
                .toList();
    }

    private List<String> answer(NexmarkSql.Query query, String columns) {
        Stream<JsonNode> rows = node.api().rows("SELECT " + columns + " FROM " + query.name() + ";").stream()
                .map(Api::parse);
        if (query.name().equals("q12")) {
            // Which window a bid is in depends on when it was read, so only a bidder's total is certain.
            return rows
                    .collect(groupingBy(
                            row -> row.get(0).asLong(),
                            summingLong(row -> row.get(1).asLong())))
                    .entrySet()
                    .stream()
                    .map(total -> text(total.getKey()) + "|" + text(total.getValue()))
                    .sorted()
                    .toList();
        }
        return rows.map(row -> row.valueStream()
                        .map(value -> text(value.isNumber() ? value.numberValue() : value.textValue()))
                        .collect(joining("|")))
                .sorted()
                .toList();
    }

    private static String text(Object value) {
        if (value instanceof Number) {
            return new BigDecimal(value.toString())
                    .round(DIGITS)
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return value instanceof Timestamp time ? TIME.format(time.toLocalDateTime()) : String.valueOf(value);
    }
}
