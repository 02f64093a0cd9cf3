package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.host.TestHost;
import io.millrace.runtime.script.OfflinePlanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs every kind of join and aggregate on a real broker over several partitions, and compares each with its answer on
 * one partition. The queries are those whose answer does not depend on the order in which partitions are read.
 */
class PartitionedAnswersTest {
    private static final long START = 1_700_000_000_000L;
    private static final int KEYS = 40;

    private static final String SOURCES = """
            SET 'auto.offset.reset'='earliest';
            CREATE STREAM pa_a (id STRING KEY, ref STRING, x INT) WITH (kafka_topic='pa_a', partitions=3, value_format='JSON');
            CREATE STREAM pa_b (id STRING KEY, ref STRING, x INT) WITH (kafka_topic='pa_b', partitions=3, value_format='JSON');
            CREATE TABLE pa_t (id STRING PRIMARY KEY, ref STRING, x INT) WITH (kafka_topic='pa_t', partitions=3, value_format='JSON');
            CREATE TABLE pa_u (id STRING PRIMARY KEY, ref STRING, x INT) WITH (kafka_topic='pa_u', partitions=2, value_format='JSON');
            """;

    private static final String NEAR = "WITHIN (200 MILLISECONDS, 500 MILLISECONDS) GRACE PERIOD 0 SECONDS";

    /** The last rows of PA_B come long before those of PA_A, so its partitions must be passed over as idle. */
    private static final List<String> STREAMS = List.of(
            "SELECT a.id, a.x, b.x FROM pa_a a JOIN pa_b b " + NEAR + " ON a.id = b.id",
            "SELECT a.id, a.x, b.x FROM pa_a a LEFT JOIN pa_b b " + NEAR + " ON a.id = b.id",
            "SELECT b.id, a.x, b.x FROM pa_a a RIGHT JOIN pa_b b " + NEAR + " ON a.ref = b.id",
            "SELECT ROWKEY, a.x, b.x FROM pa_a a FULL JOIN pa_b b " + NEAR + " ON a.ref = b.ref",
            "SELECT a.ref, a.x, u.x FROM pa_a a LEFT JOIN pa_u u ON a.ref = u.id",
            "SELECT b.ref, a.x, t.x FROM pa_a a JOIN pa_b b " + NEAR + " ON a.id = b.id JOIN pa_t t ON b.ref = t.id");

    private static final List<String> JOINED_TABLES = List.of(
            "SELECT t.id AS k, t.x, u.x FROM pa_t t JOIN pa_u u ON t.id = u.id",
            "SELECT t.id AS k, t.x, u.x FROM pa_t t LEFT JOIN pa_u u ON t.id = u.id WHERE t.x % 5 > 0",
            "SELECT u.id AS k, t.x, u.x FROM pa_t t RIGHT JOIN pa_u u ON t.id = u.id",
            "SELECT ROWKEY AS k, t.x, u.x FROM pa_t t FULL JOIN pa_u u ON t.id = u.id",
            "SELECT t.id AS k, t.x, u.x FROM pa_t t JOIN pa_u u ON t.ref = u.id",
            "SELECT u.id AS k, t.x, u.x FROM pa_u u LEFT JOIN pa_t t ON u.ref = t.id");

    private static final String TOTALS = "SELECT ref, COUNT(*), SUM(x), MIN(x), AVG(x) FROM pa_a ";

    private static final List<String> AGGREGATES = List.of(
            TOTALS + "GROUP BY ref",
            TOTALS + "WINDOW TUMBLING (SIZE 2 SECONDS) GROUP BY ref EMIT FINAL",
            TOTALS + "WINDOW HOPPING (SIZE 3 SECONDS, ADVANCE BY 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY ref",
            TOTALS + "WINDOW SESSION (400 MILLISECONDS, GRACE PERIOD 0 SECONDS) GROUP BY ref",
            "SELECT u.ref, SUM(t.x) FROM pa_t t JOIN pa_u u ON t.ref = u.id GROUP BY u.ref HAVING COUNT(*) > 0");

    private static final TestHost ONE_PARTITION = new TestHost();

    @BeforeAll
    static void run() {
        String queries = create("STREAM", "PA_S", STREAMS)
                + create("TABLE", "PA_J", JOINED_TABLES)
                + create("TABLE", "PA_G", AGGREGATES);
        OfflinePlanner planner = new OfflinePlanner(Map.of());
        planner.parse(SOURCES + queries).forEach(planner::plan);
        planner.catalog().queries().forEach(query -> ONE_PARTITION.deploy(query.id(), query.plan()));
        List<ProducerRecord<String, String>> records = records(new Random(11));
        for (ProducerRecord<String, String> record : records) {
            ONE_PARTITION.write(
                    record.topic(),
                    new TestHost.Message(record.timestamp(), utf8(record.key()), utf8(record.value()), List.of()));
        }
        Node.shared().api().ksql(SOURCES);
        Node.shared().kafka().write(records);
        Node.shared().api().ksql("SET 'auto.offset.reset'='earliest';" + queries);
    }

    private static String create(String kind, String prefix, List<String> queries) {
        return IntStream.range(0, queries.size())
                .mapToObj(index -> "CREATE %s %s%d AS %s;".formatted(kind, prefix, index, queries.get(index)))
                .collect(Collectors.joining());
    }

    /** In time order: the changes to both tables, and then the streams. */
    private static List<ProducerRecord<String, String>> records(Random random) {
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (int step = 0; step < 1_500; step++) {
            boolean table = step < 400;
            String topic = table
                    ? random.nextBoolean() ? "pa_t" : "pa_u"
                    : step > 1_400 || random.nextBoolean() ? "pa_a" : "pa_b";
            String value = table && random.nextInt(4) == 0
                    ? null
                    : "{\"ref\":\"k%d\",\"x\":%d}".formatted(random.nextInt(KEYS), step);
            records.add(new ProducerRecord<>(topic, null, START + 20L * step, "k" + random.nextInt(KEYS), value));
        }
        return records;
    }

    private static byte[] utf8(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    /** A key may end in a window's bounds, which are not text. */
    private static Map.Entry<String, String> entry(byte[] key, byte[] value) {
        return Map.entry(new String(key, ISO_8859_1), value == null ? "" : Kafka.text(value));
    }

    private static List<Map.Entry<String, String>> expected(String topic) {
        List<Map.Entry<String, String>> records = ONE_PARTITION.read(topic).stream()
                .map(record -> entry(record.key(), record.value()))
                .toList();
        assertThat(table(records)).hasSizeGreaterThan(5);
        return records;
    }

    private static List<Map.Entry<String, String>> actual(String topic) {
        return Node.shared().kafka().read(topic).stream()
                .map(record -> entry(record.key(), record.value()))
                .toList();
    }

    private static Map<String, String> table(List<Map.Entry<String, String>> changes) {
        Map<String, String> table = new TreeMap<>();
        changes.forEach(change -> table.put(change.getKey(), change.getValue()));
        table.values().removeIf(String::isEmpty);
        return table;
    }

    /** As a query sends it. */
    private static String row(Map.Entry<String, String> record) {
        return Api.parse(record.getValue())
                .valueStream()
                .map(String::valueOf)
                .collect(Collectors.joining(",", "[\"" + record.getKey() + "\",", "]"));
    }

    private static Stream<DynamicTest> each(List<String> queries, String prefix, Check check) {
        return IntStream.range(0, queries.size())
                .mapToObj(index -> DynamicTest.dynamicTest(
                        queries.get(index),
                        () -> Assertions.assertTimeoutPreemptively(
                                Eventually.LIMIT.multipliedBy(2), () -> check.of(queries.get(index), prefix + index))));
    }

    private interface Check {
        void of(String query, String sink) throws IOException;
    }

    private static Api.Feed push(String query) throws IOException {
        Api api = Node.shared().api();
        Api.Feed feed = api.push(query + " EMIT CHANGES;", Map.of("auto.offset.reset", "earliest"), Api.DELIMITED);
        assertThat(feed.next()).contains("columnNames");
        return feed;
    }

    @TestFactory
    Stream<DynamicTest> joinsOfAStream() {
        return each(STREAMS, "PA_S", (query, sink) -> {
            List<Map.Entry<String, String>> expected = expected(sink);
            Eventually.holds(() -> assertThat(actual(sink)).containsExactlyInAnyOrderElementsOf(expected));
            List<String> pushed = new ArrayList<>();
            try (Api.Feed feed = push(query)) {
                while (pushed.size() < expected.size()) {
                    pushed.add(feed.next());
                }
            }
            assertThat(pushed)
                    .containsExactlyInAnyOrderElementsOf(
                            expected.stream().map(PartitionedAnswersTest::row).toList());
        });
    }

    @TestFactory
    Stream<DynamicTest> joinsOfTables() {
        return each(JOINED_TABLES, "PA_J", (query, sink) -> {
            Map<String, String> expected = table(expected(sink));
            Eventually.holds(() -> assertThat(table(actual(sink))).isEqualTo(expected));
            String[] rows = expected.entrySet().stream()
                    .map(PartitionedAnswersTest::row)
                    .toArray(String[]::new);
            String everyKey =
                    IntStream.range(0, KEYS).mapToObj("'k%d'"::formatted).collect(Collectors.joining(","));
            Node.shared().api().awaitRows("SELECT * FROM " + sink + ";", rows);
            Node.shared().api().awaitRows("SELECT * FROM " + sink + " WHERE k IN (" + everyKey + ");", rows);
            Set<String> awaited = new HashSet<>(List.of(rows));
            try (Api.Feed feed = push(query)) {
                while (!awaited.isEmpty()) {
                    awaited.remove(requireNonNull(feed.next()));
                }
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aggregates() {
        return each(AGGREGATES, "PA_G", (query, sink) -> {
            Map<String, String> expected = table(expected(sink));
            Eventually.holds(() -> assertThat(table(actual(sink))).isEqualTo(expected));
        });
    }
}
