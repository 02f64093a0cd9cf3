package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.server.Api.Feed;
import io.millrace.system.server.Api.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class QueriesTest {
    private static final Api API = Node.shared().api();

    @BeforeAll
    static void declare() {
        API.ksql("""
                CREATE TABLE fares (id STRING PRIMARY KEY, fare DECIMAL(6, 2))
                  WITH (kafka_topic='fares', partitions=2, value_format='JSON');
                CREATE STREAM rides (id STRING KEY, km INT) WITH (kafka_topic='rides', partitions=1, value_format='JSON');
                INSERT INTO fares VALUES ('r1', 12.5);
                INSERT INTO rides VALUES ('r1', 3);
                INSERT INTO rides VALUES ('r2', NULL);
                """);
    }

    private static String withoutId(String reply) {
        return reply.replaceFirst("\"queryId\":\"(query|transient_[A-Z]+)_\\d+\"", "ID");
    }

    private static List<String> pushQueries() {
        return API.ksql("SHOW QUERIES;").findValuesAsText("id").stream()
                .filter(id -> id.startsWith("transient_"))
                .toList();
    }

    @Test
    void framesALookupInEachFormat() {
        String sql = "SELECT * FROM fares WHERE id = 'r1';";
        String header = "{ID,\"columnNames\":[\"ID\",\"FARE\"],\"columnTypes\":[\"STRING\",\"DECIMAL(6, 2)\"]}";
        String envelope = "[{\"header\":{ID,\"schema\":\"`ID` STRING KEY, `FARE` DECIMAL(6, 2)\"}}";
        Map<String, String> expected = Map.of(
                Api.DELIMITED, header + "\n[\"r1\",12.50]\n",
                Api.ARRAY, "[" + header + ",[\"r1\",12.50]]",
                Api.ENVELOPED, envelope + ",\n{\"row\":{\"columns\":[\"r1\",12.50]}}]");

        expected.forEach((format, body) -> {
            Reply reply = API.query(sql, format);
            assertThat(withoutId(reply.body())).isEqualTo(body);
            assertThat(reply.contentType()).isEqualTo(format);
        });
        String missing = Api.json(Map.of("ksql", "SELECT * FROM fares WHERE id = 'none';"));
        assertThat(withoutId(API.post("/query", missing, "Accept", Api.ARRAY).body()))
                .isEqualTo(envelope + "]");
    }

    @Test
    void saysHowAScanOfAStreamEnded() {
        assertThat(withoutId(API.query("SELECT * FROM rides;", Api.ENVELOPED).body()))
                .isEqualTo("""
                        [{"header":{ID,"schema":"`ID` STRING, `KM` INTEGER"}},
                        {"row":{"columns":["r1",3]}},
                        {"row":{"columns":["r2",null]}},
                        {"finalMessage":"Query Completed"}]""");
        assertThat(API.query("SELECT km FROM rides LIMIT 1;", Api.ENVELOPED).body())
                .endsWith("{\"row\":{\"columns\":[3]}},\n{\"finalMessage\":\"Limit Reached\"}]");
    }

    @Test
    void pushesChangesAndShowsDeletesOnlyInEnvelopes() throws IOException {
        API.ksql("CREATE TABLE stock (id STRING PRIMARY KEY, n INT)"
                + " WITH (kafka_topic='stock', partitions=1, value_format='JSON');");
        String sql = "SELECT * FROM stock EMIT CHANGES;";
        try (Feed plain = API.push(sql, Api.DELIMITED);
                Feed enveloped = API.push(sql, Api.ENVELOPED)) {
            String plainId = Api.parse(plain.next()).path("queryId").asText();
            String envelopedId = enveloped.next().replaceAll(".*(transient_STOCK_\\d+).*", "$1");

            API.ksql("INSERT INTO stock VALUES ('a', 1);");
            assertThat(plain.next()).isEqualTo("[\"a\",1]");
            assertThat(enveloped.next()).isEqualTo("{\"row\":{\"columns\":[\"a\",1]}},");
            Node.shared().kafka().write(List.of(new ProducerRecord<>("stock", "a", null)));
            assertThat(enveloped.next()).isEqualTo("{\"row\":{\"columns\":[\"a\",null],\"tombstone\":true}},");
            API.ksql("INSERT INTO stock VALUES ('b', 2);");
            assertThat(plain.next()).isEqualTo("[\"b\",2]");
            assertThat(enveloped.next()).contains("[\"b\",2]");

            assertThat(API.post("/close-query", Api.json(Map.of("queryId", plainId)))
                            .status())
                    .isEqualTo(200);
            assertThat(plain.next()).isNull();
            assertThat(API.ksql("TERMINATE " + envelopedId + ";")
                            .at("/0/wasTerminated")
                            .asBoolean())
                    .isTrue();
            assertThat(enveloped.next()).isEqualTo("{\"finalMessage\":\"Query Completed\"}]");
        }
    }

    @Test
    void clientsThatLeaveGiveBackTheirPlaces() throws IOException {
        String sql = "SELECT * FROM rides EMIT CHANGES;";
        for (int round = 0; round < 2; round++) {
            Eventually.holds(() -> assertThat(pushQueries()).isEmpty());
            List<Feed> feeds = new ArrayList<>();
            for (int client = 0; client < 8; client++) {
                feeds.add(API.push(sql, Api.DELIMITED));
            }
            assertThat(pushQueries()).hasSize(8);
            assertThat(API.query(sql, Api.DELIMITED).errorCode()).isEqualTo(40003);
            for (Feed feed : feeds) {
                feed.close();
            }
        }
        Eventually.holds(() -> assertThat(pushQueries()).isEmpty());
    }

    @Test
    void aClientThatStopsReadingMissesNothingAndHoldsUpNoOther() throws IOException {
        int rows = 20_000;
        String padding = "x".repeat(1_000);
        API.ksql(
                "CREATE STREAM torrent (n INT, s STRING) WITH (kafka_topic='torrent', partitions=1, value_format='JSON');");
        try (Feed slow = API.push("SELECT * FROM torrent EMIT CHANGES LIMIT " + rows + ";", Api.DELIMITED)) {
            API.insert(
                    "torrent",
                    IntStream.range(0, rows)
                            .mapToObj(n -> Api.json(Map.of("n", n, "s", padding)))
                            .toList());

            assertThat(API.rows("SELECT n FROM torrent;")).hasSize(rows);

            assertThat(slow.next()).contains("columnNames");
            for (int n = 0; n < rows; n++) {
                assertThat(slow.next()).startsWith("[" + n + ",");
            }
            assertThat(slow.next()).isNull();
        }
    }
}
