package io.millrace.system.server;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.bench.nexmark.BatchAnswers;
import io.millrace.bench.nexmark.Nexmark;
import io.millrace.bench.nexmark.NexmarkSql;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

    private Node node;
    private BatchAnswers answers;

    @BeforeAll
    void load(@TempDir Path directory) throws IOException, SQLException {
        node = Node.start(directory.resolve("node"));
        node.api().ksql(NexmarkSql.sources());
        answers = new BatchAnswers(EVENTS, COUNT, directory);
        try (KafkaProducer<Long, byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", node.kafka().address()), new LongSerializer(), new ByteArraySerializer())) {
            EVENTS.all(COUNT).forEach(event -> {
                var unused = producer.send(
                        new ProducerRecord<>(event.topic(), null, event.timeMillis(), event.key(), event.json()));
            });
        }
    }

    @AfterAll
    void stop() throws SQLException {
        node.close();
        answers.close();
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
        Set<String> columns = answers.columns(query).keySet();
        List<String> expected = new ArrayList<>();
        answers.rows(
                query,
                row -> expected.add(row.stream().map(NexmarkQueriesTest::text).collect(joining("|"))));
        Collections.sort(expected);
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
