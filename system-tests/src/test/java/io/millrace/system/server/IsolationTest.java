package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** What a query does wrong, or what is done to it, touches no other query and no result. */
class IsolationTest {
    private final Api api = Node.shared().api();

    private static String stream(String name) {
        return "CREATE STREAM %1$s (id STRING, n INT) WITH (kafka_topic='%1$s', partitions=2, value_format='JSON');"
                .formatted(name);
    }

    private void awaitError(String queryId, String cause) {
        Eventually.holds(() -> assertThat(api.ksql("EXPLAIN " + queryId + ";").findValuesAsText("errorMessage"))
                .anyMatch(message -> message.contains(cause)));
    }

    @Test
    void aTableUpdateWaitsForEarlierStreamRowsWhoseSendersLastSaidTheyWereCaughtUp() {
        String id = api.startQuery(stream("sold") + """
                CREATE TABLE prices (id STRING PRIMARY KEY, cents INT) WITH (kafka_topic='prices', partitions=2, value_format='JSON');
                CREATE STREAM billed AS SELECT s.id AS id, p.cents FROM sold s JOIN prices p ON s.id = p.id;""");
        api.ksql("INSERT INTO prices (ROWTIME, id, cents) VALUES (1, 'tea', 100);");
        api.awaitCaughtUp(id);

        // Each new price reaches the join while the sale before it is still being repartitioned.
        for (long round = 1; round <= 5; round++) {
            Node.shared()
                    .kafka()
                    .write(List.of(
                            new ProducerRecord<>("prices", null, 1L, "coffee", "{}"),
                            new ProducerRecord<>("sold", 0, 10 * round, null, "{\"id\":\"tea\"}"),
                            new ProducerRecord<>(
                                    "prices", null, 10 * round + 1, "tea", "{\"cents\":" + (100 + round) + "}")));
            api.awaitCaughtUp(id);
        }

        api.awaitRows("SELECT cents FROM billed;", "[100]", "[101]", "[102]", "[103]", "[104]");
        api.ksql("DROP STREAM billed;");
    }

    @Test
    void aRecordThatKafkaRefusesStopsOnlyItsQuery() {
        Kafka.await(Node.shared()
                .kafka()
                .admin()
                .createTopics(List.of(new NewTopic("narrow", 2, (short) 1).configs(Map.of("max.message.bytes", "200"))))
                .all());
        api.ksql(stream("wide") + "CREATE TABLE wide_count AS SELECT id, COUNT(*) AS c FROM wide GROUP BY id;");
        String id = api.startQuery("CREATE STREAM narrow WITH (kafka_topic='narrow') AS"
                + " SELECT id, TRANSFORM(GENERATE_SERIES(1, n), x => UUID()) AS noise FROM wide;");

        api.ksql("INSERT INTO wide VALUES ('a', 100);");
        awaitError(id, "topic narrow");
        api.ksql("INSERT INTO wide VALUES ('a', 1);");

        api.awaitRows("SELECT * FROM wide_count;", "[\"a\",2]");
        api.ksql("DROP STREAM narrow;");
    }

    @Test
    void aRowThatMultipliesBeyondMemoryStopsItsQueryAndNotTheNode() {
        String id = api.startQuery(stream("seeds") + "CREATE STREAM blown AS"
                + " SELECT LPAD(id, 50000, 'x') AS padded, EXPLODE(GENERATE_SERIES(1, n)) AS i FROM seeds;");

        api.ksql("INSERT INTO seeds VALUES ('a', 50000);");

        awaitError(id, "too much to hold");
        api.ksql("DROP STREAM blown;");
        api.awaitRows("SELECT n FROM seeds;", "[50000]");
    }
}
