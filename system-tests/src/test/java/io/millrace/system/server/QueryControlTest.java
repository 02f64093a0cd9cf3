package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changing and watching queries that run. */
class QueryControlTest {
    private static Node node;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = Node.start(
                directory,
                "-D",
                "ksql.logging.processing.stream.auto.create=true",
                "-D",
                "ksql.logging.processing.rows.include=true");
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static void declare(String kind, String name, String columns) {
        node.api()
                .ksql("CREATE %s %s (%s) WITH (kafka_topic='%s', partitions=3, value_format='JSON');"
                        .formatted(kind, name, columns, name));
    }

    @Test
    void aReplacedOrPausedQueryKeepsItsIdAndStateEvenAcrossACrash() {
        declare("STREAM", "sales", "item STRING, qty INT");
        String id = node.api().startQuery("CREATE TABLE sold AS SELECT item, SUM(qty) AS n FROM sales GROUP BY item;");
        node.api().ksql("INSERT INTO sales VALUES ('tea', 3);");
        node.api().awaitRows("SELECT * FROM sold;", "[\"tea\",3]");

        assertThat(
                        node.api()
                                .startQuery(
                                        "CREATE OR REPLACE TABLE sold AS SELECT item, SUM(qty) AS n, -SUM(qty) AS owed FROM sales WHERE qty > 1 GROUP BY item;"))
                .isEqualTo(id);
        node.api().ksql("INSERT INTO sales VALUES ('tea', 1); INSERT INTO sales VALUES ('tea', 4);");
        node.api().awaitRows("SELECT * FROM sold;", "[\"tea\",7,-7]");

        assertThat(node.api()
                        .ksql("PAUSE " + id + ";")
                        .at("/0/commandStatus/message")
                        .asText())
                .isEqualTo("Query paused.");
        node.api().ksql("INSERT INTO sales VALUES ('tea', 10);");
        node.kill();
        node.restart();
        assertThat(node.api()
                        .ksql("EXPLAIN " + id + ";")
                        .at("/0/queryDescription/state")
                        .asText())
                .isEqualTo("PAUSED");
        assertThat(node.api().rows("SELECT * FROM sold;")).containsExactly("[\"tea\",7,-7]");

        node.api().ksql("RESUME " + id + ";");
        node.api().awaitRows("SELECT * FROM sold;", "[\"tea\",17,-17]");
        assertThat(node.api()
                        .ksql("PAUSE " + id + "; DROP TABLE sold;")
                        .at("/1/commandStatus/message")
                        .asText())
                .endsWith("was dropped.");
    }

    @Test
    void aNewColumnReachesTheTopicOnceForEveryStoredRow() {
        int rows = 15_000; // Each task needs several turns.
        declare("TABLE", "parts", "id STRING PRIMARY KEY, hue STRING, cm INT");
        node.kafka()
                .write(IntStream.range(0, rows)
                        .mapToObj(id -> new ProducerRecord<>("parts", "p" + id, "{\"hue\":\"teal\",\"cm\":40}"))
                        .toList());
        node.api().awaitCaughtUp(node.api().startQuery("CREATE TABLE shown AS SELECT id, hue FROM parts;"));

        node.api().ksql("CREATE OR REPLACE TABLE shown AS SELECT id, hue, cm FROM parts;");

        assertThat(node.api().rows("SELECT * FROM shown WHERE id = 'p3';")).containsExactly("[\"p3\",\"teal\",40]");
        Eventually.holds(() -> assertThat(node.kafka().read("SHOWN").stream()
                        .filter(record -> Kafka.text(record.value()).equals("{\"HUE\":\"teal\",\"CM\":40}"))
                        .map(record -> Kafka.text(record.key()))
                        .toList())
                .hasSize(rows)
                .doesNotHaveDuplicates());
    }

    @Test
    void theProcessingLogCanBeQueriedAndDoesNotFeedOnItself() {
        declare("STREAM", "meters", "n INT");
        node.api()
                .ksql(
                        "SET 'auto.offset.reset'='earliest'; CREATE STREAM errors AS SELECT time, message->type AS kind FROM ksql_processing_log;");
        String failing = node.api()
                .startQuery(
                        "SET 'auto.offset.reset'='earliest'; CREATE STREAM faulty AS SELECT time / 0 AS x FROM errors;");
        node.api().ksql("CREATE STREAM shares AS SELECT 10 / n AS share FROM meters;");
        node.kafka()
                .write(List.of(new ProducerRecord<>("meters", "oops"), new ProducerRecord<>("meters", "{\"n\":0}")));

        Eventually.holds(() -> assertThat(node.kafka().read("FAULTY")).hasSize(2));
        node.api().awaitCaughtUp(failing);
        assertThat(
                        node.api()
                                .rows(
                                        "SELECT message->type, message->deserializationError->target, message->deserializationError->recordB64,"
                                                + " message->deserializationError->`topic`, message->recordProcessingError->errorMessage LIKE '%topic meters%' FROM ksql_processing_log;"))
                .containsExactlyInAnyOrder("[0,\"value\",\"b29wcw==\",\"meters\",null]", "[1,null,null,null,true]");
    }

    @Test
    void printShowsRawRecords() throws IOException {
        declare("STREAM", "raw", "n INT");
        node.kafka()
                .write(List.of(
                        new ProducerRecord<>("raw", 1, 1_741_529_100_250L, "r1", "{\"n\":3}"),
                        new ProducerRecord<>("raw", 1, 0L, "r2", "passed over"),
                        new ProducerRecord<>("raw", 1, 0L, null, "two\nlines")));
        String first = "rowtime: 2025/03/09 14:05:00.250 Z, key: r1, value: {\"n\":3}, partition: 1";

        assertThat(node.api()
                        .query("PRINT 'raw' FROM BEGINNING INTERVAL 2 LIMIT 2;", Api.DELIMITED)
                        .body()
                        .lines())
                .containsExactly(
                        first, "rowtime: 1970/01/01 00:00:00.000 Z, key: <null>, value: two\\nlines, partition: 1");
        assertThat(node.api()
                        .post("/query", Api.json(Map.of("ksql", "PRINT 'raw' FROM BEGINNING LIMIT 1;")))
                        .body()
                        .lines())
                .containsExactly("Key format: KAFKA_STRING", "Value format: JSON or KAFKA_STRING", first);
        assertThat(node.api().query("PRINT 'raw';", Api.ARRAY).status()).isEqualTo(406);
        assertThat(node.api().query("PRINT 'RAW';", Api.DELIMITED).errorCode()).isEqualTo(40001);
        try (Api.Feed live = node.api().push("PRINT 'raw';", Api.DELIMITED)) {
            node.kafka().write(List.of(new ProducerRecord<>("raw", 2, "\0\0\0\7", null)));
            assertThat(live.next()).endsWith("key: 7, value: <null>, partition: 2");
        }
    }

    @Test
    void assertTopicAnswersOrFails() {
        declare("STREAM", "there", "n INT");

        assertThat(node.api()
                        .ksql("ASSERT TOPIC 'there' WITH (partitions=3);")
                        .at("/0/exists")
                        .asBoolean())
                .isTrue();
        assertThat(node.api()
                        .tryKsql("ASSERT TOPIC 'absent' TIMEOUT 10 MILLISECONDS;")
                        .errorCode())
                .isEqualTo(41700);
    }
}
