package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From PostgreSQL through Debezium in a Kafka Connect worker to a joined table, all set up in SQL. */
@Tag("slow")
class ChangeCaptureTest {
    private static final String CONNECTOR = """
CREATE SOURCE CONNECTOR %s `%s` WITH (
  'connector.class'='io.debezium.connector.postgresql.PostgresConnector', 'plugin.name'='pgoutput',
  'database.hostname'='127.0.0.1', 'database.port'=%3$d, 'database.dbname'='postgres',
  'database.user'='postgres', 'database.password'='hunter2',
  'topic.prefix'='%2$s', 'slot.name'='%2$s', 'table.include.list'='public.%2$s', 'publication.name'='everything',
  'topic.creation.default.partitions'=%4$d, 'topic.creation.default.replication.factor'=1,
  'key.converter'='org.apache.kafka.connect.json.JsonConverter', 'key.converter.schemas.enable'=%5$s,
  'value.converter'='org.apache.kafka.connect.json.JsonConverter', 'value.converter.schemas.enable'=%5$s,
  'tombstones.on.delete'=%5$s);
""";

    private static final String ROWS = """
INSERT INTO customers SELECT n, 'Zoë ' || n, n / 8.0, date '1965-03-01' + 400 * n, timestamp '1969-12-01 10:00:00.123456' + n * interval '9 days',
  timestamptz '2024-03-05 12:00+02' + n * interval '1 hour', ARRAY[n, -0.25] FROM generate_series(%d, %d) n;
INSERT INTO orders SELECT n, n / 5, (n - 70) * 1.37, timestamp '2024-03-05 10:15:30.123456' + n * interval '1 minute', time '09:30:00.25', n %% 2 = 0
  FROM generate_series(5 * %1$d, 5 * %2$d + 4) n;
""";

    @Test
    void aJoinOfCapturedTablesEqualsTheDatabasesOwn(@TempDir Path directory) throws IOException {
        Path classPath = Node.CHECKOUT.resolve("system-tests/connect/target/classpath");
        if (!Files.exists(classPath)) {
            throw Programs.missing("The module system-tests/connect");
        }
        String url = "http://127.0.0.1:" + freePort();
        try (Postgres database = new Postgres(freePort());
                Node node = Node.start(directory.resolve("node"), "-D", "ksql.connect.url=" + url)) {
            Process worker =
                    startWorker(Files.readString(classPath), url, node.kafka().address(), directory);
            try {
                database.sql("""
CREATE TABLE customers (id int PRIMARY KEY, name text, rating numeric, born date, joined timestamp, seen timestamptz, limits numeric(6, 2)[]);
CREATE TABLE orders (id bigint PRIMARY KEY, customer int, total numeric(10, 2), placed timestamp, due time, paid boolean);
CREATE PUBLICATION everything FOR ALL TABLES;
""" + ROWS.formatted(0, 19));
                Eventually.holds(() -> assertThat(
                                node.api().tryKsql("SHOW CONNECTOR PLUGINS;").body())
                        .contains("PostgresConnector"));
                capture(node.api(), database);
                change(node.api(), database);
                inspectAndDrop(node.api(), database);
                assertThat(node.output()).doesNotContain("hunter2");
            } finally {
                worker.destroyForcibly().onExit().join();
            }
        }
    }

    /** Customers come with Kafka Connect's schema and with tombstones, and orders with neither. */
    private static void capture(Api api, Postgres database) {
        JsonNode created = api.ksql(CONNECTOR.formatted("", "customers", database.port, 2, true)
                + CONNECTOR.formatted("", "orders", database.port, 3, false));
        assertThat(created.findValuesAsText("@type")).containsExactly("connector_info", "connector_info");
        assertThat(created.toString()).doesNotContain("hunter2");
        Eventually.holds(() -> assertThat(api.ksql("SHOW TOPICS;").findValuesAsText("name"))
                .contains("customers.public.customers", "orders.public.orders"));
        api.ksql("""
CREATE TABLE customers (id INT PRIMARY KEY, name STRING, rating DECIMAL(30, 20), born DATE, joined TIMESTAMP, seen TIMESTAMP, limits ARRAY<DECIMAL(8, 3)>)
  WITH (kafka_topic='customers.public.customers', format='DEBEZIUM_JSON');
CREATE TABLE orders (id BIGINT PRIMARY KEY, customer INT, total DECIMAL(10, 2), placed TIMESTAMP, due TIME, paid BOOLEAN)
  WITH (kafka_topic='orders.public.orders', value_format='DEBEZIUM_JSON', decimal_handling_mode='precise');
CREATE TABLE billed AS SELECT o.id AS id, name, CAST(rating AS STRING) AS rating, born, joined, seen, CAST(limits[2] AS STRING) AS lowest,
  CAST(total AS STRING) AS total, placed, FORMAT_TIME(due, 'HH:mm:ss.SSS') AS due, paid
  FROM orders o JOIN customers c ON o.customer = c.id;""");
        awaitSameAnswer(api, database, 100);
    }

    private static void change(Api api, Postgres database) {
        database.sql(ROWS.formatted(20, 29) + """
UPDATE customers SET name = NULL, rating = -1e9 WHERE id % 4 = 1;
UPDATE orders SET customer = 29 - customer, total = -total, due = NULL WHERE id % 3 = 0;
DELETE FROM orders WHERE id % 10 = 7;
DELETE FROM customers WHERE id = 2;
UPDATE orders SET id = id + 1000 WHERE id % 11 = 0;
UPDATE customers SET id = 100 WHERE id = 3;
BEGIN; DELETE FROM orders; ROLLBACK;
ALTER TABLE customers ADD COLUMN note text;
UPDATE customers SET name = 'renamed', note = 'new' WHERE id = 4;""");
        awaitSameAnswer(api, database, 120);
        assertThat(api.rows("SELECT name FROM customers WHERE id = 100;")).containsExactly("[\"Zoë 3\"]");
        assertThat(api.ksql("DESCRIBE billed EXTENDED;")
                        .at("/0/sourceDescription/errorStats")
                        .asText())
                .isEmpty();
    }

    private static void awaitSameAnswer(Api api, Postgres database, int atLeast) {
        List<String> expected = database.sql("""
SELECT o.id, name, rating::numeric(30, 20), born, to_char(joined, f), to_char(seen, f), limits[2]::numeric(8, 3), total,
  to_char(placed, f), to_char(due, 'HH24:MI:SS.MS'), paid::text
FROM orders o JOIN customers c ON o.customer = c.id, (SELECT 'YYYY-MM-DD"T"HH24:MI:SS.MS' AS f) format;""");
        assertThat(expected).hasSizeGreaterThanOrEqualTo(atLeast);
        Eventually.holds(() -> assertThat(api.rows("SELECT * FROM billed;"))
                .map(row -> Api.parse(row).valueStream().map(JsonNode::asText).collect(Collectors.joining("|")))
                .containsExactlyInAnyOrderElementsOf(expected));
    }

    private static void inspectAndDrop(Api api, Postgres database) {
        assertThat(api.ksql("SHOW SOURCE CONNECTORS;").findValuesAsText("state"))
                .containsExactly("RUNNING (1/1 tasks RUNNING)", "RUNNING (1/1 tasks RUNNING)");
        assertThat(api.ksql("SHOW SINK CONNECTORS;").at("/0/connectors")).isEmpty();
        JsonNode orders = api.ksql("DESCRIBE CONNECTOR `orders`;").get(0);
        assertThat(orders.at("/sources/0/name").asText()).isEqualTo("ORDERS");
        assertThat(orders.at("/status/tasks/0/state").asText()).isEqualTo("RUNNING");

        Api.Reply again = api.tryKsql(CONNECTOR.formatted("", "orders", database.port, 3, false));
        assertThat(again.errorCode()).isEqualTo(40900);
        assertThat(again.body()).doesNotContain("hunter2");
        assertThat(api.ksql(CONNECTOR.formatted("IF NOT EXISTS", "orders", database.port, 3, false))
                        .at("/0/message")
                        .asText())
                .contains("already exists");
        assertThat(api.ksql("DROP CONNECTOR `orders`; DROP CONNECTOR IF EXISTS `orders`;")
                        .findValuesAsText("@type"))
                .containsExactly("drop_connector", "warning_entity");
        assertThat(api.tryKsql("DESCRIBE CONNECTOR `orders`;").errorCode()).isEqualTo(40400);
    }

    private static Process startWorker(String classPath, String url, String kafka, Path directory) throws IOException {
        StringBuilder settings = new StringBuilder("""
bootstrap.servers=%s
listeners=%s
group.id=connect
plugin.discovery=service_load
key.converter=org.apache.kafka.connect.json.JsonConverter
value.converter=org.apache.kafka.connect.json.JsonConverter
offset.storage.partitions=1
status.storage.partitions=1
""".formatted(kafka, url));
        Stream.of("config", "offset", "status")
                .forEach(store -> settings.append(
                        "%s.storage.topic=connect-%<s\n%<s.storage.replication.factor=1\n".formatted(store)));
        Path logging = Files.writeString(directory.resolve("logback.xml"), """
<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%level %msg%n</pattern></encoder></appender>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>""");
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx384m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Dlogback.configurationFile=" + logging,
                        "-cp",
                        classPath,
                        "org.apache.kafka.connect.cli.ConnectDistributed",
                        Files.writeString(directory.resolve("worker.properties"), settings)
                                .toString())
                .redirectErrorStream(true)
                .redirectOutput(
                        Node.CHECKOUT.resolve("system-tests/target/connect.log").toFile())
                .start();
    }

    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }
}
