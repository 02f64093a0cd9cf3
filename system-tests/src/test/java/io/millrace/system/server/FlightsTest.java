package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The steps of examples/flights, whose expected rows are batch answers. */
class FlightsTest {
    private static final Path EXAMPLE = Node.CHECKOUT.resolve("examples/flights");
    private static final String STREAM = "very_late";
    private static final List<String> TABLES =
            List.of("by_origin", "by_state", "busy_days", "rolling_week", "bad_spells");

    @TempDir
    Path directory;

    private Node node;

    @BeforeEach
    void declareSourcesAndLoadAirports() {
        node = Node.start(directory);
        node.run(EXAMPLE.resolve("sources.sql"));
        node.load("airports", EXAMPLE.resolve("airports.csv.gz"));
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void answersOutlastAKillAndTheLossOfLocalState() throws IOException {
        node.load("flights", EXAMPLE.resolve("flights.jsonl.gz"));
        node.run(EXAMPLE.resolve("queries.sql"));
        assertAnswers();

        node.kill();
        node.restart();
        assertAnswers();

        node.stop();
        assertThat(directory.resolve("state")).isNotEmptyDirectory();
        Node.delete(directory.resolve("state"));
        node.restart();
        assertAnswers();
    }

    @Test
    void aKillAmidTheBacklogRepeatsNothing() throws IOException {
        node.load("flights", EXAMPLE.resolve("flights.jsonl.gz"));
        node.run(EXAMPLE.resolve("queries.sql")); // The last queries have only just begun when this returns.

        node.kill();
        node.restart();

        assertAnswers();
    }

    @Test
    void queriesMayComeBeforeTheDataAndAKillAmidIt() throws IOException {
        List<String> flights;
        try (InputStream file = new GZIPInputStream(Files.newInputStream(EXAMPLE.resolve("flights.jsonl.gz")))) {
            flights = new String(file.readAllBytes(), UTF_8).lines().toList();
        }
        node.run(EXAMPLE.resolve("queries.sql"));
        node.api().insert("flights", flights.subList(0, 5_000));
        Eventually.holds(
                () -> assertThat(node.api().rows("SELECT * FROM by_state;")).isNotEmpty());
        node.api().insert("flights", flights.subList(5_000, 15_000));

        node.kill();
        node.restart();
        node.api().insert("flights", flights.subList(15_000, flights.size()));

        assertAnswers();
    }

    private void assertAnswers() throws IOException {
        // Otherwise a query that had gone back after a crash could pass before it repeated anything.
        node.api().ksql("SHOW QUERIES;").findValuesAsText("id").forEach(node.api()::awaitCaughtUp);
        assertAnswer(STREAM); // A scan of its topic, in which a duplicate would be an extra row.
        for (String table : TABLES) {
            assertAnswer(table);
            assertCountsOnlyRise(table);
        }
    }

    private void assertAnswer(String name) throws IOException {
        List<String> expected = Files.readAllLines(EXAMPLE.resolve("expected/" + name + ".csv")).stream()
                .skip(1)
                .toList();
        Eventually.holds(() -> assertThat(node.api().rows("SELECT * FROM " + name + ";"))
                .as(name)
                .map(row -> row.replaceAll("[\\[\\]\"]", ""))
                .containsExactlyInAnyOrderElementsOf(expected));
    }

    /** Each table counts, so an update that was written twice shows as a count that does not rise. */
    private void assertCountsOnlyRise(String table) {
        Map<ByteBuffer, Long> counts = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : node.kafka().read(table.toUpperCase(Locale.ROOT))) {
            ByteBuffer key = ByteBuffer.wrap(record.key());
            // Only a session that has grown into another is deleted, and it never returns.
            long count = record.value() == null
                    ? Long.MAX_VALUE
                    : Api.parse(Kafka.text(record.value())).path("N").asLong();
            assertThat(count)
                    .as("%s, partition %d, offset %d", table, record.partition(), record.offset())
                    .isGreaterThan(counts.getOrDefault(key, 0L));
            counts.put(key, count);
        }
        assertThat(counts).isNotEmpty();
    }
}
