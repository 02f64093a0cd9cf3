package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics as other programs write them, and the account that a query gives of every record. */
@Tag("slow")
class RecordsTest {
    private static final String EARLIEST = "SET 'auto.offset.reset'='earliest';";
    private static final int KEYS = 40;

    private static Api api() {
        return Node.shared().api();
    }

    /** Writes lines of {@code key:value} with librdkafka's default partitioner. */
    private static void kcat(String topic, IntFunction<String> line) throws IOException, InterruptedException {
        Process kcat = new ProcessBuilder(
                        Programs.require("kcat").toString(),
                        "-P",
                        "-b",
                        Node.shared().kafka().address(),
                        "-t",
                        topic,
                        "-K:",
                        "-zlz4")
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = kcat.getOutputStream()) {
            in.write(String.join("\n", each(line)).concat("\n").getBytes(UTF_8));
        }
        String said = new String(kcat.getInputStream().readAllBytes(), UTF_8);
        assertThat(kcat.waitFor()).as(said).isZero();
    }

    private static String[] each(IntFunction<String> line) {
        return IntStream.range(0, KEYS).mapToObj(line).toArray(String[]::new);
    }

    private static Map<String, Long> counts(Api api, String name) {
        Map<String, Long> counts = new HashMap<>();
        JsonNode description = api.ksql("DESCRIBE " + name + " EXTENDED;").at("/0/sourceDescription");
        for (String list : List.of("clusterStatistics", "clusterErrorStats")) {
            description
                    .path(list)
                    .forEach(count -> counts.put(
                            count.path("name").asText(), count.path("value").asLong()));
        }
        return counts;
    }

    @Test
    void joinsAndLookupsFindTheKeysThatKcatPlaced() throws Exception {
        Programs.require("kcat");
        String join =
                "CREATE STREAM %s AS SELECT o.%s, o.n, u.city FROM crc_orders o LEFT JOIN crc_users u ON o.%<s = u.id;";
        api().ksql(EARLIEST + """
CREATE TABLE crc_users (id STRING PRIMARY KEY, city STRING) WITH (kafka_topic='crc_users', partitions=4, value_format='JSON');
CREATE STREAM crc_orders (id STRING KEY, buyer STRING, n INT) WITH (kafka_topic='crc_orders', partitions=4, value_format='JSON');
CREATE TABLE crc_counts AS SELECT id, COUNT(*) AS n FROM crc_orders GROUP BY id;""" + join.formatted("crc_early", "id"));
        kcat("crc_users", id -> "u%d:{\"city\":\"c%<d\"}".formatted(id));
        kcat("crc_orders", id -> "u%d:{\"buyer\":\"u%d\",\"n\":%d}".formatted(id, id / 2, id));
        String inPlace = api().startQuery(EARLIEST + join.formatted("crc_by_key", "id"));
        api().ksql(EARLIEST + join.formatted("crc_by_buyer", "buyer"));

        String[] byKey = each(id -> "[%d,\"c%<d\"]".formatted(id));
        api().awaitRows("SELECT n, city FROM crc_early;", byKey);
        api().awaitRows("SELECT n, city FROM crc_by_key;", byKey);
        api().awaitRows("SELECT n, city FROM crc_by_buyer;", each(id -> "[%d,\"c%d\"]".formatted(id, id / 2)));
        assertThat(Node.shared().kafka().topics())
                .noneMatch(name -> name.contains(inPlace + "-") && name.endsWith("-repartition"));

        // Millrace's own rows go where kcat's went, and so replace them.
        api().insert("CRC_USERS", List.of(each(id -> "{\"id\":\"u%d\",\"city\":\"new%<d\"}".formatted(id))));
        api().awaitRows("SELECT city FROM crc_users;", each("[\"new%d\"]"::formatted));
        for (int id = 0; id < KEYS; id++) {
            assertThat(api().rows("SELECT city FROM crc_users WHERE id = 'u" + id + "';"))
                    .containsExactly("[\"new" + id + "\"]");
            api().awaitRows("SELECT n FROM crc_counts WHERE id = 'u" + id + "';", "[1]");
        }
    }

    @Test
    void readsEveryCodecAndNoAbortedRecord() {
        api().ksql(EARLIEST + """
CREATE STREAM packed (v STRING) WITH (kafka_topic='packed', partitions=1, value_format='KAFKA');
CREATE STREAM unpacked AS SELECT * FROM packed;""");
        List<String> codecs = List.of("none", "gzip", "snappy", "lz4", "zstd");
        for (String codec : codecs) {
            Map<String, Object> settings = Map.of(
                    "bootstrap.servers",
                    Node.shared().kafka().address(),
                    "compression.type",
                    codec,
                    "transactional.id",
                    "packer");
            try (KafkaProducer<String, String> producer =
                    new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                producer.initTransactions();
                for (String value : List.of("aborted", codec)) {
                    producer.beginTransaction();
                    var unused = producer.send(new ProducerRecord<>("packed", value));
                    producer.flush();
                    if (value.equals(codec)) {
                        producer.commitTransaction();
                    } else {
                        producer.abortTransaction();
                    }
                }
            }
        }
        String[] rows = codecs.stream().map("[\"%s\"]"::formatted).toArray(String[]::new);
        api().awaitRows("SELECT v FROM unpacked;", rows);
        api().awaitRows("SELECT v FROM packed;", rows);
    }

    @Test
    void aQueryThatStopsHasWrittenAllBeforeTheBadRecordAndGoesOnWhenReplaced() {
        api().ksql("CREATE STREAM spoilt (n INT) WITH (kafka_topic='spoilt', partitions=1, value_format='JSON');");
        Node.shared()
                .kafka()
                .write(Stream.of("{\"n\":1}", "{\"n\":2}", "junk", "{\"n\":3}")
                        .map(value -> new ProducerRecord<String, String>("spoilt", value))
                        .toList());
        String create = EARLIEST + "CREATE OR REPLACE STREAM unspoilt WITH (on_error='%s') AS SELECT * FROM spoilt;";
        String id = api().startQuery(create.formatted("stop"));
        Eventually.holds(() -> assertThat(api().ksql("EXPLAIN " + id + ";").findValuesAsText("errorMessage"))
                .anyMatch(error -> error.contains("offset 2")));
        api().awaitRows("SELECT n FROM unspoilt;", "[1]", "[2]");
        api().ksql(create.formatted("log"));
        api().awaitRows("SELECT n FROM unspoilt;", "[1]", "[2]", "[3]");
    }

    @Test
    void startsFromATimeFromOffsetsOrWhereAGroupStands() {
        api().ksql("CREATE STREAM history (n INT) WITH (kafka_topic='history', partitions=2, value_format='JSON');");
        Node.shared()
                .kafka()
                .write(IntStream.range(0, 6)
                        .mapToObj(n -> new ProducerRecord<String, String>(
                                "history", n % 2, 1_000L * n, null, "{\"n\":" + n + "}"))
                        .toList());
        Kafka.await(Node.shared()
                .kafka()
                .admin()
                .alterConsumerGroupOffsets("old", Map.of(new TopicPartition("history", 1), new OffsetAndMetadata(2)))
                .all());
        String create = "CREATE STREAM %s WITH (start_from='%s') AS SELECT * FROM history;";
        api().ksql(create.formatted("by_time", "1970-01-01T00:00:04.500Z")
                + create.formatted("by_offsets", "offsets:3,1")
                + create.formatted("by_group", "group:old"));
        api().awaitRows("SELECT n FROM by_time;", "[5]");
        api().awaitRows("SELECT n FROM by_offsets;", "[3]", "[5]");
        api().awaitRows("SELECT n FROM by_group;", "[0]", "[2]", "[4]", "[5]");
        assertThat(api().tryKsql(create.formatted("wrong", "offsets:4,0")).body())
                .contains("runs from 0 to 3");
        assertThat(api().tryKsql(create.formatted("wrong", "group:none")).body())
                .contains("has no offsets");

        assertThat(api().ksql("DROP STREAM by_time;" + create.formatted("by_time", "latest"))
                        .at("/1/commandStatus/message")
                        .asText())
                .contains("already holds records");
    }

    @Test
    void aWindowOverTheBacklogOfAnotherQuerysPartitionByLosesNothing() {
        api().ksql("CREATE STREAM taps (gate STRING) WITH (kafka_topic='taps', partitions=3, value_format='JSON');");
        // The short partitions race through the ten minutes while the long one has barely begun.
        List<Integer> sizes = List.of(30_000, 600, 20);
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (int partition = 0; partition < sizes.size(); partition++) {
            for (int step = 0; step < sizes.get(partition); step++) {
                records.add(new ProducerRecord<>(
                        "taps",
                        partition,
                        600_000L * step / sizes.get(partition),
                        null,
                        "{\"gate\":\"g" + step % 2 + "\"}"));
            }
        }
        Node.shared().kafka().write(records);
        api().ksql(EARLIEST + """
CREATE STREAM taps_by_gate WITH (partitions=1) AS SELECT gate, 1 AS one FROM taps PARTITION BY gate;
CREATE TABLE taps_a_minute AS SELECT gate, COUNT(*) AS n FROM taps_by_gate
WINDOW TUMBLING (SIZE 1 MINUTE, RETENTION 1 DAY, GRACE PERIOD 0 SECONDS) GROUP BY gate EMIT FINAL;""");
        Eventually.holds(() -> assertThat(counts(api(), "taps_a_minute"))
                .containsEntry("records-in", 30_620L)
                .containsEntry("records-out", 18L));
        assertThat(counts(api(), "taps_a_minute")).doesNotContainKey("skipped-late");
        assertThat(Node.shared().kafka().read("TAPS_A_MINUTE"))
                .extracting(record -> Kafka.text(record.value()))
                .containsOnly("{\"N\":1531}");
    }

    @Test
    void withGarbageAndACrashEveryRecordIsOutputFilteredOrADeadLetter(@TempDir Path directory) {
        int total = 60_000;
        Random random = new Random(5);
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        Map<String, String> bad = new HashMap<>();
        List<String> good = new ArrayList<>();
        long unreadable = 0;
        for (int id = 0; id < total; id++) {
            int kind = random.nextInt(20);
            String value = kind == 0
                    ? "{\"n\":" + id + ",\"d"
                    : kind == 1 ? "\u0000\u00ff" + id : "{\"n\":%d,\"d\":%d}".formatted(id, kind - 2);
            records.add(new ProducerRecord<>("mixed", "k" + id, value));
            unreadable += kind < 2 ? 1 : 0;
            if (kind < 2 || (kind == 2 && id % 3 > 0)) {
                bad.put("k" + id, value);
            } else if (id % 3 > 0) {
                good.add("k" + id);
            }
        }
        try (Node node = Node.start(directory, "-D", "ksql.logging.processing.stream.auto.create=true")) {
            node.api().ksql(EARLIEST + """
CREATE STREAM mixed (k STRING KEY, n INT, d INT) WITH (kafka_topic='mixed', partitions=3, value_format='JSON');
CREATE STREAM clean WITH (on_error='dead_letter') AS SELECT k, n / d AS q FROM mixed WHERE n % 3 > 0;
CREATE STREAM strict WITH (on_error='stop') AS SELECT * FROM mixed;""");
            node.kafka().write(records.subList(0, total / 10));
            node.api().awaitRows("SELECT message->type FROM ksql_processing_log LIMIT 1;", "[4]");
            String id = node.api()
                    .ksql("DESCRIBE clean;")
                    .at("/0/sourceDescription/writeQueries/0/id")
                    .asText();
            // The crash comes as the query sets about a backlog.
            node.api().ksql("PAUSE " + id + ";");
            node.kafka().write(records.subList(total / 10, total - total / 10));
            node.api().ksql("RESUME " + id + ";");
            node.kill();
            node.restart();
            node.kafka().write(records.subList(total - total / 10, total));
            Eventually.holds(() -> assertThat(counts(node.api(), "clean")).containsEntry("records-in", (long) total));

            assertThat(counts(node.api(), "clean"))
                    .containsOnly(
                            Map.entry("records-in", (long) total),
                            Map.entry("records-out", (long) good.size()),
                            Map.entry("filtered", (long) total - good.size() - bad.size()),
                            Map.entry("dead-letters-unreadable", unreadable),
                            Map.entry("dead-letters-failed-expression", bad.size() - unreadable));
            Eventually.holds(() -> {
                assertThat(node.kafka().read("CLEAN").stream()
                                .map(record -> Kafka.text(record.key()))
                                .sorted()
                                .toList())
                        .isEqualTo(good.stream().sorted().toList());
                List<ConsumerRecord<byte[], byte[]>> letters = node.kafka().read("CLEAN_dead_letters");
                assertThat(letters).hasSize(bad.size());
                assertThat(letters.stream()
                                .collect(Collectors.toMap(
                                        letter -> Kafka.text(letter.key()), letter -> Kafka.text(letter.value()))))
                        .isEqualTo(bad);
            });
        }
    }
}
