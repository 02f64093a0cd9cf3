package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a script cannot show: the wall clock, pull and push queries of ranked tables, and UPDATE on a server. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AnalyticsTest {
    private static final String SETTINGS =
            "SET 'auto.offset.reset'='earliest'; SET 'millrace.sql.semantics'='standard';";

    private final Api api = Node.shared().api();

    @Test
    void updateAndDeleteSeeTheWritesBeforeThem() {
        api.ksql(SETTINGS + """
            CREATE TABLE stock (id INT PRIMARY KEY, shop STRING, n INT) WITH (kafka_topic='stock', partitions=3, value_format='JSON');
            CREATE TABLE stock_top AS SELECT shop, id, n FROM stock QUALIFY RANK() OVER (PARTITION BY shop ORDER BY n DESC) = 1;
            CREATE TABLE stock_all AS SELECT MIN(n) AS least, COUNT(DISTINCT shop) AS shops FROM stock;
            INSERT INTO stock VALUES (1, 'a', 1);
            INSERT INTO stock VALUES (2, 'a', 5);
            INSERT INTO stock VALUES (3, 'b', 0);
            INSERT INTO stock VALUES (4, 'c', 9);
            UPDATE stock SET n = n + 2 WHERE id = 1;
            UPDATE stock SET n = n + 2 WHERE n = 3;
            DELETE FROM stock WHERE n = 0;""");
        assertThat(api.tryKsql("UPDATE stock SET n = 10 / (n - 9);").body()).contains("nothing was changed");
        api.awaitRows("SELECT * FROM stock;", "[1,\"a\",5]", "[2,\"a\",5]", "[4,\"c\",9]");
        api.awaitRows("SELECT id FROM stock_top WHERE shop = 'a';", "[1]", "[2]");
        api.awaitRows("SELECT id FROM stock_top WHERE shop = 'c' AND place = 1;", "[4]");
        api.awaitRows("SELECT least, shops FROM stock_all;", "[5,2]");
    }

    @Test
    void timePassesWithoutInput() throws IOException {
        api.ksql(SETTINGS + """
            CREATE STREAM taps (id INT KEY, who STRING) WITH (kafka_topic='taps', partitions=3, value_format='JSON');
            INSERT INTO taps (ROWTIME, id, who) VALUES (1000, 1, 'ann');
            CREATE TABLE tap_sessions WITH (idle_timeout='1 SECOND') AS
              SELECT who, COUNT(*) AS n FROM taps WINDOW SESSION (1 SECOND) GROUP BY who EMIT FINAL;
            CREATE TABLE tap_seconds AS
              SELECT who, COUNT(*) AS n FROM taps WINDOW TUMBLING (SIZE 1 SECOND) BY PROCESSING TIME GROUP BY who EMIT FINAL;
            CREATE TABLE tap_counts WITH (ttl='2 SECONDS', idle_timeout='1 SECOND') AS SELECT who, COUNT(*) AS n FROM taps GROUP BY who;""");
        Map<String, String> idle = Map.of("auto.offset.reset", "earliest", "millrace.query.idle.timeout", "1 SECOND");
        try (Api.Feed feed = api.push(
                "SELECT who, COUNT(*) FROM taps WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY who EMIT FINAL;",
                idle,
                Api.DELIMITED)) {
            feed.next();
            assertThat(feed.next()).isEqualTo("[\"ann\",1]");
        }
        awaitValues("TAP_SESSIONS", "{\"N\":1}");
        awaitValues("TAP_SECONDS", "{\"N\":1}");
        awaitValues("TAP_COUNTS", "{\"N\":1}", null);
        api.ksql("DROP TABLE tap_sessions; DROP TABLE tap_seconds; DROP TABLE tap_counts;");
    }

    @Test
    void aDeclaredTablesExpiredRowsAreNotPulled() {
        api.ksql("""
            CREATE TABLE leases (id INT PRIMARY KEY, n INT) WITH (kafka_topic='leases', partitions=1, value_format='JSON', ttl='1 MINUTE');
            INSERT INTO leases (ROWTIME, id, n) VALUES (0, 1, 1);
            INSERT INTO leases (ROWTIME, id, n) VALUES (1, 2, 1);
            INSERT INTO leases (ROWTIME, id, n) VALUES (60000, 3, 1);""");
        api.awaitRows("SELECT id FROM leases;", "[2]", "[3]");
    }

    private static void awaitValues(String topic, String... values) {
        Eventually.holds(() -> assertThat(Node.shared().kafka().read(topic))
                .map(record -> Kafka.text(record.value()))
                .containsExactly(values));
    }
}
