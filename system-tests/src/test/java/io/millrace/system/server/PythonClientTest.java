package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Confluent's Python client writes what Millrace reads, and reads what it writes, through the embedded registry. */
@Tag("slow")
class PythonClientTest {
    private final Path python = python();
    private final Api api = Node.shared().api();

    @TempDir
    Path directory;

    private static Path python() {
        Path cache =
                Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"));
        Path python = cache.resolve("millrace/python-kafka/bin/python");
        if (!Files.isExecutable(python)) {
            throw Programs.missing("Python's confluent-kafka");
        }
        return python;
    }

    private List<String> client(String action, String prefix) throws IOException, InterruptedException {
        Path output = directory.resolve("output");
        Path errors = directory.resolve("errors");
        Process process = new ProcessBuilder(
                        python.toString(),
                        "clients/registry_client.py",
                        action,
                        Node.shared().kafka().address(),
                        api.url() + "/schema-registry",
                        prefix)
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            assertThat(process.waitFor(Eventually.LIMIT.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0)
                    .as(Files.readString(errors))
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        return Files.readAllLines(output);
    }

    @Test
    void everyRegistryFormatGoesBothWays() throws IOException, InterruptedException {
        List<String> formats = List.of("AVRO", "PROTOBUF", "JSON_SR");
        Kafka.await(Node.shared()
                .kafka()
                .admin()
                .createTopics(formats.stream()
                        .map(format -> new org.apache.kafka.clients.admin.NewTopic("python_" + format, 1, (short) 1))
                        .toList())
                .all());
        client("write", "python_");

        for (String format : formats) {
            // The Python client's Protobuf file has two messages, and the key is the second.
            String id = api.startQuery("""
                    SET 'auto.offset.reset'='earliest';
                    CREATE STREAM python_%1$s WITH (kafka_topic='python_%1$s', format='%1$s'%2$s);
                    CREATE STREAM back_%1$s WITH (kafka_topic='back_%1$s') AS
                      SELECT rowkey, UCASE(item) AS item, quantity * 2 AS quantity, tags%3$s FROM python_%1$s WHERE rowkey < 3;""".formatted(
                            format,
                            format.equals("PROTOBUF") ? ", key_schema_full_name='shop.Key'" : "",
                            Map.of("AVRO", ", placed, price, coupon", "PROTOBUF", ", placed", "JSON_SR", ", coupon")
                                    .get(format)));
            api.awaitCaughtUp(id);
        }

        assertThat(String.join("\n", client("read", "back_"))).isEqualTo("""
                AVRO 1 {"ITEM": "TEA", "QUANTITY": -2, "TAGS": ["a"], "PLACED": "2024-03-05 12:00:00.250000+00:00", "PRICE": "-12.50", "COUPON": null}
                AVRO 2 {"ITEM": "CAF\\u00c9 \\u2615", "QUANTITY": -4, "TAGS": ["a", "a"], "PLACED": "2024-03-05 12:00:00.250000+00:00", "PRICE": "-12.50", "COUPON": "half"}
                PROTOBUF 1 {"item": "TEA", "quantity": "-2", "tags": ["a"], "placed": "2024-03-05T12:00:00.250Z"}
                PROTOBUF 2 {"item": "CAF\\u00c9 \\u2615", "quantity": "-4", "tags": ["a", "a"], "placed": "2024-03-05T12:00:00.250Z"}
                JSON_SR 1 {"ITEM": "TEA", "QUANTITY": -2, "TAGS": ["a"], "COUPON": null}
                JSON_SR 2 {"ITEM": "CAF\\u00c9 \\u2615", "QUANTITY": -4, "TAGS": ["a", "a"], "COUPON": "half"}""");
        for (String format : formats) {
            assertThat(api.post(
                                    "/query",
                                    Api.json(Map.of("ksql", "PRINT 'python_" + format + "' FROM BEGINNING LIMIT 1;")))
                            .body())
                    .contains("Value format: " + format, "\"tea\"");
            api.ksql("DROP STREAM back_" + format + ";");
        }
    }
}
