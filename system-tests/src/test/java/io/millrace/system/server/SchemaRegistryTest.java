package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.SchemaText;
import io.millrace.runtime.registry.HttpTransport;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.registry.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SchemaRegistryTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Registry outside = Registry.inMemory();
    private volatile boolean down;

    @TempDir
    Path directory;

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (down || !"Bearer token".equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                exchange.sendResponseHeaders(down ? 503 : 401, -1);
                return;
            }
            Transport.Reply reply = outside.transport()
                    .call(
                            exchange.getRequestMethod(),
                            exchange.getRequestURI().toString(),
                            JSON.readTree(exchange.getRequestBody()));
            exchange.sendResponseHeaders(reply.status(), 0);
            exchange.getResponseBody().write(JSON.writeValueAsBytes(reply.body()));
        }
    }

    private int register(String fields) {
        return outside.register(
                "orders-value",
                new SchemaText(
                        Language.AVRO,
                        ("{'type':'record','name':'Order','fields':[" + fields + "]}").replace('\'', '"'),
                        List.of()));
    }

    /** Avro of small numbers is ASCII. */
    private static ProducerRecord<String, String> order(int schemaId, int... numbers) {
        return new ProducerRecord<>(
                "orders",
                "\0\0\0\0" + (char) schemaId
                        + Arrays.stream(numbers)
                                .mapToObj(number -> Character.toString(2 * number))
                                .collect(Collectors.joining()));
    }

    @Test
    void anOutagePausesOnlyTheQueryThatNeedsASchemaAndLosesNothing() throws IOException {
        int first = register("{'name':'n','type':'int'}");
        HttpServer registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", this::answer);
        registry.start();
        try (Node node = Node.start(
                directory,
                "-D",
                "millrace.slots=1",
                "-D",
                HttpTransport.URL + "=http://127.0.0.1:" + registry.getAddress().getPort(),
                "-D",
                HttpTransport.PREFIX + "bearer.auth.token=token")) {
            Api api = node.api();
            String paused = api.startQuery("""
                    CREATE STREAM orders WITH (kafka_topic='orders', partitions=1, value_format='AVRO');
                    CREATE STREAM copied AS SELECT n FROM orders;""");
            api.ksql("""
                    CREATE STREAM others (n INT) WITH (kafka_topic='others', partitions=1, value_format='AVRO');
                    CREATE STREAM unaffected AS SELECT n FROM others;""");
            int second = register("{'name':'first','type':'int','default':0},{'name':'n','type':'int'}");

            down = true;
            node.kafka().write(List.of(order(first, 1), order(second, 9, 2), order(99, 9), order(first, 3)));
            Eventually.holds(
                    () -> assertThat(api.ksql("EXPLAIN " + paused + ";").findValuesAsText("errorMessage"))
                            .anyMatch(message -> message.contains("waiting for schema " + second)));
            api.ksql("INSERT INTO others VALUES (7);");
            api.awaitRows("SELECT n FROM unaffected;", "[7]");
            api.awaitRows("SELECT n FROM copied;", "[1]");
            assertThat(api.tryKsql("CREATE STREAM again WITH (kafka_topic='orders', value_format='AVRO');")
                            .status())
                    .isEqualTo(503);

            down = false;
            api.awaitRows("SELECT n FROM copied;", "[1]", "[2]", "[3]");
            api.awaitRows("SELECT n FROM orders;", "[1]", "[2]", "[3]");
            Eventually.holds(() -> assertThat(api.ksql("EXPLAIN " + paused + ";")
                            .at("/0/queryDescription/state")
                            .asText())
                    .isEqualTo("RUNNING"));
            assertThat(api.get("/schema-registry/subjects").status()).isEqualTo(404);
            assertThat(api.ksql("SHOW PROPERTIES;").toString()).doesNotContain("\"token\"");
        } finally {
            registry.stop(0);
        }
    }

    @Test
    void theEmbeddedRegistrySurvivesACrash() {
        try (Node node = Node.start(directory)) {
            node.api().ksql("""
                    CREATE STREAM orders (id INT KEY, item STRING) WITH (kafka_topic='orders', partitions=2, format='PROTOBUF');
                    CREATE STREAM gone (n INT) WITH (kafka_topic='gone', partitions=1, value_format='AVRO');
                    DROP STREAM gone DELETE TOPIC;""");
            node.api().insert("orders", List.of("{\"id\":1,\"item\":\"tea\"}"));

            node.kill();
            node.restart();

            assertThat(node.api().get("/schema-registry/subjects").body())
                    .isEqualTo("[\"orders-key\",\"orders-value\"]");
            assertThat(node.api()
                            .post("/schema-registry/subjects/new/versions", Api.json(Map.of("schema", "\"int\"")))
                            .body())
                    .isEqualTo("{\"id\":4}");
            node.api().ksql("CREATE TABLE latest WITH (kafka_topic='orders', format='PROTOBUF');");
            node.api().awaitRows("SELECT * FROM latest WHERE id = 1;", "[1,\"tea\"]");
        }
    }
}
