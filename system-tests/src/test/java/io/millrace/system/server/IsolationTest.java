package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

/** What a query does wrong, or what is done to it, touches no other query and no result. */
class IsolationTest {
    private final Api api = Node.shared().api();
    private final Admin admin = Node.shared().kafka().admin();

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
        Kafka.await(admin.createTopics(
                        List.of(new NewTopic("narrow", 2, (short) 1).configs(Map.of("max.message.bytes", "200"))))
                .all());
        api.ksql(stream("wide") + "CREATE TABLE wide_count AS SELECT id, COUNT(*) AS c FROM wide GROUP BY id;");
        String id = api.startQuery("CREATE STREAM narrow WITH (kafka_topic='narrow') AS"
                + " SELECT id, TRANSFORM(GENERATE_SERIES(1, n), x => UUID()) AS noise FROM wide;");

        api.ksql("INSERT INTO wide VALUES ('a', 100);");
        awaitError(id, "topic narrow");
        api.ksql("INSERT INTO wide VALUES ('a', 1);");

        api.awaitRows("SELECT * FROM wide_count;", "[\"a\",2]");

        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, "narrow");
        AlterConfigOp raise =
                new AlterConfigOp(new ConfigEntry("max.message.bytes", "100000"), AlterConfigOp.OpType.SET);
        Kafka.await(admin.incrementalAlterConfigs(Map.of(topic, List.of(raise))).all());
        api.awaitRows("SELECT ARRAY_LENGTH(noise) FROM narrow;", "[100]", "[1]");
        api.awaitCaughtUp(id);
        JsonNode recovered = api.ksql("EXPLAIN " + id + ";").at("/0/queryDescription");
        assertThat(recovered.path("state").asText()).isEqualTo("RUNNING");
        assertThat(recovered.path("queryErrors")).isEmpty();
        assertThat(recovered.at("/lastError/errorMessage").asText()).contains("Raise the topic's max.message.bytes");
        api.ksql("DROP STREAM narrow;");
    }

    @Test
    void aRecordWhoseResultIsTooLargeIsNamedAndCanBeLeftOut() {
        String select =
                " STREAM swollen AS SELECT n, TRANSFORM(GENERATE_SERIES(1, n), x => LPAD(id, 1000, 'x')) FROM swelling ";
        String id = api.startQuery(stream("swelling") + "CREATE" + select + ";");
        Node.shared()
                .kafka()
                .write(Stream.of(1, 9000, 2)
                        .map(n -> new ProducerRecord<String, String>(
                                "swelling", 1, null, "{\"id\":\"a\",\"n\":" + n + "}"))
                        .toList());
        awaitError(id, "topic swelling, partition 1, offset 1");

        api.ksql("CREATE OR REPLACE" + select + "WHERE NOT (ROWPARTITION = 1 AND ROWOFFSET = 1);");
        api.awaitRows("SELECT n FROM swollen;", "[1]", "[2]");
        api.ksql("DROP STREAM swollen;");
    }

    @Test
    void aTopicThatIsMadeAnewOrWidenedOrDeletedStopsOnlyItsOwnQuery() {
        Map<String, String> ids = new HashMap<>();
        for (String name : List.of("remade", "grown", "sinkless", "steady")) {
            ids.put(
                    name,
                    api.startQuery(stream(name) + "CREATE STREAM %1$s_copy AS SELECT * FROM %1$s;".formatted(name)));
            api.ksql("INSERT INTO " + name + " VALUES ('a', 1);");
        }
        ids.values().forEach(api::awaitCaughtUp);
        String table =
                "CREATE TABLE remade_rows (id STRING PRIMARY KEY, n INT) WITH (kafka_topic='remade', value_format='JSON');";
        api.ksql(table + "INSERT INTO remade_rows VALUES ('a', 1);");
        api.awaitRows("SELECT n FROM remade_rows;", "[1]");

        Kafka.await(admin.deleteTopics(List.of("remade", "SINKLESS_COPY")).all());
        Kafka.await(admin.createTopics(List.of(new NewTopic("remade", 2, (short) 1)))
                .all());
        Kafka.await(admin.createPartitions(Map.of("grown", NewPartitions.increaseTo(3)))
                .all());
        api.ksql("INSERT INTO sinkless VALUES ('b', 2); INSERT INTO steady VALUES ('b', 2);");

        awaitError(ids.get("remade"), "topic remade was deleted and created again");
        awaitError(ids.get("grown"), "topic grown has 3 partitions, but was declared with 2");
        awaitError(ids.get("sinkless"), "topic SINKLESS_COPY has been deleted");
        Eventually.holds(() -> assertThat(api.post("/query", Api.json(Map.of("ksql", "SELECT n FROM remade_rows;")))
                        .json()
                        .path("hint")
                        .asText())
                .contains("only keeps REMADE_ROWS readable"));
        api.ksql("DROP TABLE remade_rows;" + table + "INSERT INTO remade_rows VALUES ('b', 2);");
        api.awaitRows("SELECT n FROM remade_rows;", "[2]");
        api.ksql("DROP TABLE remade_rows;");
        api.awaitRows("SELECT n FROM steady_copy;", "[1]", "[2]");
        assertThat(api.ksql("EXPLAIN " + ids.get("steady") + ";").findValuesAsText("errorMessage"))
                .isEmpty();

        Node.shared().kafka().write(List.of(new ProducerRecord<>("grown", 2, null, "{\"n\":3}")));
        String offsets =
                String.join(",", api.ksql("EXPLAIN " + ids.get("grown") + ";").findValuesAsText("committedOffset"));
        String successor = api.startQuery("""
                TERMINATE %s;
                CREATE OR REPLACE STREAM grown (id STRING, n INT) WITH (kafka_topic='grown', value_format='JSON');
                SET 'millrace.start.from' = 'offsets:%s,0';
                INSERT INTO grown_copy SELECT * FROM grown;""".formatted(ids.get("grown"), offsets));
        api.awaitRows("SELECT n FROM grown_copy;", "[1]", "[3]");
        api.ksql("TERMINATE " + successor + ";");
        ids.keySet().forEach(name -> api.ksql("DROP STREAM " + name + "_copy;"));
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
