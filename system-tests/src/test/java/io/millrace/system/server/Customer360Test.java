package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The steps of examples/customer360. The property {@code changes} gives their number. */
@Tag("slow")
class Customer360Test {
    private static final Path EXAMPLE = Node.CHECKOUT.resolve("examples/customer360");
    private static final List<String> TABLES = List.of("customers", "addresses", "orders", "order_lines");
    private static final String BATCH = """
        WITH totals AS (
          SELECT order_id, SUM(quantity * CAST(price AS DECIMAL(8, 2))) AS total FROM order_lines GROUP BY order_id
        ), history AS (
          SELECT o.customer_id, SUM(t.total) AS spend, MAX(t.total) AS largest,
                 LIST({'ID': o.id, 'TOTAL': t.total} ORDER BY o.placed DESC)[1:5] AS latest
          FROM orders o LEFT JOIN totals t ON t.order_id = o.id GROUP BY o.customer_id
        )
        SELECT CAST(JSON_ARRAY(c.id, c.email, {'STREET': a.street, 'CITY': a.city}, COALESCE(h.spend, 0), h.largest, h.latest) AS TEXT)
        FROM customers c LEFT JOIN addresses a ON a.id = c.address_id LEFT JOIN history h ON h.customer_id = c.id""";

    @Test
    void equalsTheBatchAnswerAfterACrashAndErasesACustomerOnce(@TempDir Path directory)
            throws IOException, InterruptedException, SQLException {
        Path data = directory.resolve("data");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        assertThat(new ProcessBuilder(
                                java,
                                EXAMPLE.resolve("Generate.java").toString(),
                                data.toString(),
                                System.getProperty("changes", "20000"))
                        .inheritIO()
                        .start()
                        .waitFor())
                .isZero();

        try (Node node = Node.start(directory.resolve("node"));
                DuckDb batch = new DuckDb()) {
            for (String table : TABLES) {
                batch.execute("CREATE TABLE %s AS FROM '%s'".formatted(table, data.resolve(table + ".csv")));
            }
            node.run(EXAMPLE.resolve("sources.sql"));
            node.run(EXAMPLE.resolve("queries.sql"));
            writeHalf(node, data, 0);
            Eventually.holds(() -> assertThat(node.kafka().read("customer360")).isNotEmpty());
            node.kill();
            node.restart();
            writeHalf(node, data, 1);
            awaitBatchAnswer(node, batch);

            Object id = batch.rows(
                            "SELECT customer_id FROM orders JOIN customers c ON c.id = customer_id GROUP BY 1 ORDER BY COUNT(*) DESC, 1 LIMIT 1")
                    .get(0)
                    .get(0);
            node.api()
                    .awaitRows(
                            "SELECT id FROM by_email WHERE email = 'customer" + id + "@example.com';", "[" + id + "]");
            long before = tombstones(node, id);
            List<ProducerRecord<String, String>> erasure =
                    new ArrayList<>(List.of(new ProducerRecord<>("shop.customers", "{\"id\":" + id + "}", null)));
            batch.rows("DELETE FROM orders WHERE customer_id = " + id + " RETURNING id")
                    .forEach(order ->
                            erasure.add(new ProducerRecord<>("shop.orders", "{\"id\":" + order.get(0) + "}", null)));
            batch.execute("DELETE FROM customers WHERE id = " + id);
            node.kafka().write(erasure);
            awaitBatchAnswer(node, batch);

            assertThat(tombstones(node, id)).isEqualTo(before + 1);
        }
    }

    private static void writeHalf(Node node, Path data, int half) throws IOException {
        for (String table : TABLES) {
            List<String> lines = Files.readAllLines(data.resolve(table + ".events"));
            node.kafka()
                    .write(lines.subList(half * lines.size() / 2, (half + 1) * lines.size() / 2).stream()
                            .map(line -> line.split("\t", -1))
                            .map(parts -> new ProducerRecord<>(
                                    "shop." + table, parts[0], parts[1].isEmpty() ? null : parts[1]))
                            .toList());
        }
    }

    private static void awaitBatchAnswer(Node node, DuckDb batch) throws SQLException {
        Set<String> expected = batch.rows(BATCH).stream()
                .map(row -> plain((String) row.get(0)))
                .collect(Collectors.toSet());
        assertThat(expected).hasSizeGreaterThan(100);
        node.api().ksql("SHOW QUERIES;").findValuesAsText("id").forEach(node.api()::awaitCaughtUp);
        Eventually.holds(() -> assertThat(node.api().rows("SELECT * FROM customer360;").stream()
                        .map(Customer360Test::plain)
                        .sorted()
                        .toList())
                .isEqualTo(expected.stream().sorted().toList()));
        Eventually.holds(() -> {
            Map<JsonNode, String> topic = new HashMap<>();
            for (ConsumerRecord<byte[], byte[]> record : node.kafka().read("customer360")) {
                topic.compute(
                        idOf(record),
                        (id, old) -> record.value() == null
                                ? null
                                : plain(Stream.concat(
                                                Stream.of(id),
                                                Api.parse(Kafka.text(record.value()))
                                                        .valueStream())
                                        .toList()
                                        .toString()));
            }
            assertThat(Set.copyOf(topic.values())).isEqualTo(expected);
        });
    }

    /** Without spaces, or zeros at the end of a fraction. */
    private static String plain(String json) {
        return Api.parse(json)
                .toString()
                .replaceAll("(\\.\\d*?)0+(?!\\d)", "$1")
                .replaceAll("(?<=\\d)\\.(?![\\da-z])", "");
    }

    private static JsonNode idOf(ConsumerRecord<byte[], byte[]> record) {
        JsonNode key = Api.parse(Kafka.text(record.key()));
        return key.isObject() ? key.path("ID") : key;
    }

    private static long tombstones(Node node, Object id) {
        return node.kafka().read("customer360").stream()
                .filter(record ->
                        record.value() == null && idOf(record).asText().equals(id.toString()))
                .count();
    }
}
