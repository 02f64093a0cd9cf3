package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.server.Api.Feed;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Push queries beside each other, and over several partitions. */
@Timeout(300)
class SubscribersTest {
    private static final Api API = Node.shared().api();

    private static void createStream(String name, String columns, String more) {
        API.ksql("CREATE STREAM %s (%s) WITH (kafka_topic='%1$s', value_format='JSON', %3$s);"
                .formatted(name, columns, more));
    }

    /** Returns once the header has come. */
    private static Feed subscribe(String sql, Map<String, String> properties) throws IOException {
        Feed feed = API.push(sql, properties, Api.DELIMITED);
        assertThat(feed.next()).contains("columnNames");
        return feed;
    }

    @Test
    void aClientThatStopsReadingGetsAnErrorAndHoldsUpNoOther() throws IOException {
        createStream("crowded", "n INT, s STRING", "partitions=1");
        int rows = 3_000;
        String sql = "SELECT * FROM crowded EMIT CHANGES;";
        String stalledSql = "SELECT n, s FROM crowded EMIT CHANGES;";
        // Queries take the two workers in turn, so the first and the third share a scan, as do the other two.
        try (Feed stalled = subscribe(stalledSql, Map.of("millrace.query.stall.timeout.ms", "1"));
                Feed late = subscribe(sql, Map.of());
                Feed prompt = subscribe(sql, Map.of());
                Feed picky = subscribe("SELECT * FROM crowded WHERE n >= 2999 EMIT CHANGES;", Map.of())) {
            String padding = "x".repeat(10_000);
            API.insert(
                    "crowded",
                    IntStream.range(0, rows)
                            .mapToObj(n -> Api.json(Map.of("n", n, "s", padding)))
                            .toList());

            assertThat(picky.next()).startsWith("[2999,");
            for (int n = 0; n < rows; n++) {
                assertThat(prompt.next()).startsWith("[" + n + ",");
            }
            Eventually.holds(() -> assertThat(API.ksql("SHOW QUERIES;").findValuesAsText("queryString"))
                    .doesNotContain(stalledSql));
            List<String> taken = stalled.lines().lines().toList();
            assertThat(taken).hasSizeLessThan(rows);
            assertThat(taken.get(taken.size() - 2)).startsWith("[" + (taken.size() - 2) + ",");
            assertThat(taken.get(taken.size() - 1)).contains("\"code\":\"LIMIT_EXCEEDED\"", "took no rows");

            for (int n = 0; n < rows; n++) {
                assertThat(late.next()).startsWith("[" + n + ",");
            }
            API.insert("crowded", List.of("{\"n\":3000}"));
            assertThat(List.of(late.next(), prompt.next(), picky.next())).containsOnly("[3000,null]");
        }
    }

    @Test
    void startsWhereItIsToldTo() throws IOException {
        createStream("replayed", "n INT", "partitions=1");
        API.ksql("INSERT INTO replayed (ROWTIME, n) VALUES (1700000000000, 0);"
                + "INSERT INTO replayed (ROWTIME, n) VALUES (1750000000000, 1);");
        for (String from : List.of("offsets:1", "2025-01-01")) {
            try (Feed feed = subscribe("SELECT n FROM replayed EMIT CHANGES;", Map.of("millrace.start.from", from))) {
                API.ksql("INSERT INTO replayed VALUES (2);");
                assertThat(List.of(feed.next(), feed.next())).as(from).containsExactly("[1]", "[2]");
            }
        }
    }

    @Test
    void judgesLatenessByEachPartitionsOwnTime() throws IOException {
        createStream("skewed", "k STRING, ts BIGINT", "partitions=3, timestamp='ts'");
        String windows =
                "SELECT k, WINDOWSTART, COUNT(*) FROM skewed WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT ";
        try (Feed changes = subscribe(windows + "CHANGES;", Map.of());
                Feed finals = subscribe(windows + "FINAL;", Map.of())) {
            Node.shared().kafka().write(List.of(record(0, "ahead", 9_000), record(0, "late", 1_000)));
            assertThat(changes.next()).isEqualTo("[\"ahead\",9000,1]");
            Node.shared().kafka().write(List.of(record(1, "behind", 1_000)));

            assertThat(changes.next()).isEqualTo("[\"behind\",1000,1]");
            assertThat(finals.next())
                    .as("once the idle partitions are passed over")
                    .isEqualTo("[\"behind\",1000,1]");
        }
    }

    private static ProducerRecord<String, String> record(int partition, String key, long time) {
        return new ProducerRecord<>("skewed", partition, null, Api.json(Map.of("k", key, "ts", time)));
    }

    @Test
    void keepsStateThatOutgrowsMemoryOnDisk() throws IOException {
        createStream("tallied", "n INT", "partitions=2");
        List<String> rows =
                IntStream.range(0, 5_000).mapToObj(n -> "{\"n\":" + n + "}").toList();
        try (Feed feed = subscribe("SELECT COUNT(*), n FROM tallied GROUP BY n EMIT CHANGES;", Map.of())) {
            for (int round = 1; round <= 2; round++) {
                API.insert("tallied", rows);
                String count = "[" + round + ",";
                assertThat(feed.lines().lines().limit(rows.size()).toList())
                        .doesNotHaveDuplicates()
                        .allMatch(row -> row.startsWith(count));
            }
        }
    }
}
