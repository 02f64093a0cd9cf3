package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A steady load, and the check of all that the queries commit. Event n has the id n, and its key, group and time follow
 * from that, so every right answer can be worked out.
 */
final class Ledger implements AutoCloseable {
    static final String SQL = """
            SET 'auto.offset.reset'='earliest';
            CREATE STREAM events (k STRING KEY, id BIGINT, g INT, pad STRING)
              WITH (kafka_topic='events', partitions=12, value_format='JSON');
            CREATE TABLE counts AS SELECT k, COUNT(*) AS n, SUM(id) AS total, LEN(LATEST_BY_OFFSET(pad)) AS padding
              FROM events GROUP BY k;
            CREATE STREAM copies WITH (partitions=2) AS SELECT k, id FROM events;
            CREATE TABLE finals WITH (partitions=2) AS SELECT g, MIN(id) AS least, COUNT(*) AS n, SUM(id) AS total
              FROM events WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY g EMIT FINAL;""";

    private static final int KEYS = 200;
    private static final int GROUPS = 8;

    /** Events are a millisecond apart, so this many share a window. */
    private static final int WINDOW = 1_000;

    private static final String BALLAST = "x".repeat(120_000);

    private final String brokers;
    private final KafkaProducer<String, String> producer;
    private final KafkaConsumer<String, String> consumer;
    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private final long originMillis =
            System.currentTimeMillis() / WINDOW * WINDOW - Duration.ofHours(1).toMillis();
    private final AtomicInteger ballastLeft = new AtomicInteger();
    private final AtomicReference<Exception> refusal = new AtomicReference<>();
    private final AtomicLong sent = new AtomicLong();

    /** How many of each key's events the committed output accounts for. */
    private final long[] copied = new long[KEYS];

    private final long[] counted = new long[KEYS];

    /** The least id of each final result. */
    private final Set<Long> closed = new HashSet<>();

    Ledger(String brokers) {
        this.brokers = brokers;
        producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        brokers,
                        "compression.type",
                        "lz4",
                        "linger.ms",
                        50,
                        "request.timeout.ms",
                        5_000,
                        "delivery.timeout.ms",
                        Integer.MAX_VALUE),
                new StringSerializer(),
                new StringSerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        brokers,
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "max.poll.records",
                        100_000,
                        "request.timeout.ms",
                        5_000),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(Stream.of("COUNTS", "COPIES", "FINALS")
                .flatMap(topic -> consumer.partitionsFor(topic).stream())
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList());
        var unused = writer.scheduleWithFixedDelay(() -> write(2 * KEYS), 0, 400, TimeUnit.MILLISECONDS);
    }

    private void write(int events) {
        for (int i = 0; i < events; i++) {
            long id = sent.getAndIncrement();
            String pad = ballastLeft.getAndUpdate(left -> Math.max(0, left - 1)) > 0 ? BALLAST : "";
            String value = "{\"id\":" + id + ",\"g\":" + id % GROUPS + ",\"pad\":\"" + pad + "\"}";
            var unused = producer.send(
                    new ProducerRecord<>("events", null, originMillis + id, "k" + id % KEYS, value),
                    (metadata, failure) -> refusal.compareAndSet(null, failure));
        }
    }

    /** Makes every key's state large for a moment, so that each node soon has to write to its disk. */
    void addBallast() {
        ballastLeft.set(KEYS);
    }

    long sent() {
        return sent.get();
    }

    /** Until every query has committed the results of all that is sent by now. Fails at once on a wrong one. */
    void awaitProgress() {
        awaitResults(sent(), sent() / WINDOW);
    }

    private void awaitResults(long events, long windows) {
        Eventually.holds(() -> {
            consumer.poll(Duration.ofMillis(200)).forEach(this::check);
            require(refusal.get() == null, "Kafka refused an event: " + refusal.get());
            assertThat(Arrays.stream(copied).min().orElseThrow())
                    .as("copies of each key")
                    .isGreaterThanOrEqualTo(events / KEYS);
            assertThat(Arrays.stream(counted).min().orElseThrow())
                    .as("the count of each key")
                    .isGreaterThanOrEqualTo(events / KEYS);
            assertThat(closed.stream().filter(least -> least / WINDOW < windows).count())
                    .as("final results")
                    .isEqualTo(windows * GROUPS);
        });
    }

    private void check(ConsumerRecord<String, String> record) {
        JsonNode row = Api.parse(record.value());
        String what = "%s-%d has %s %s at offset %d"
                .formatted(record.topic(), record.partition(), record.key(), row, record.offset());
        long n = row.path("N").asLong();
        long total = row.path("TOTAL").asLong();
        if (record.topic().equals("FINALS")) {
            long least = row.path("LEAST").asLong();
            require(
                    least % WINDOW < GROUPS && n == WINDOW / GROUPS && total == sum(least, GROUPS, n),
                    what + ", which is not whole");
            require(closed.add(least), what + " for the second time");
            return;
        }
        int key = Integer.parseInt(record.key().substring(1));
        if (record.topic().equals("COPIES")) {
            long expected = key + KEYS * copied[key]++;
            require(row.path("ID").asLong() == expected, what + " instead of " + expected);
        } else {
            require(n > counted[key] && total == sum(key, KEYS, n), what + " after a count of " + counted[key]);
            counted[key] = n;
        }
    }

    private static long sum(long first, long step, long terms) {
        return terms * first + step * terms * (terms - 1) / 2;
    }

    /** A node's answer is whole, and each row is right for some part of its key's events. Returns the counts. */
    List<Long> checkTable(Api api) {
        List<Long> counts = new ArrayList<>();
        for (String text : api.rows("SELECT k, n, total FROM counts;")) {
            JsonNode row = Api.parse(text);
            long n = row.get(1).asLong();
            require(
                    row.get(2).asLong()
                            == sum(Long.parseLong(row.get(0).asText().substring(1)), KEYS, n),
                    "a pull query gave " + text);
            counts.add(n);
        }
        require(counts.size() == KEYS, "a pull query gave " + counts.size() + " rows");
        return counts;
    }

    /** Ends the load. The output must then be exact and have no transaction open, and every node must agree with it. */
    void settle(List<Api> nodes) throws InterruptedException {
        writer.shutdown();
        assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        // Each partition gets events in a last window, which stays open.
        write((int) (WINDOW - sent() % WINDOW + KEYS));
        producer.flush();
        Eventually.holds(() -> {
            awaitResults(sent(), sent() / WINDOW);
            Map<TopicPartition, Long> ends = highWatermarks();
            assertThat(ends)
                    .allSatisfy((partition, end) ->
                            assertThat(consumer.position(partition)).isEqualTo(end));
        });
        assertThat(copied).containsOnly(sent() / KEYS);
        assertThat(counted).containsOnly(sent() / KEYS);
        assertThat(closed).hasSize((int) (sent() / WINDOW * GROUPS));
        nodes.forEach(api -> Eventually.holds(() -> assertThat(checkTable(api)).containsOnly(sent() / KEYS)));
    }

    private Map<TopicPartition, Long> highWatermarks() {
        try (KafkaConsumer<String, String> uncommitted = new KafkaConsumer<>(
                Map.of("bootstrap.servers", brokers), new StringDeserializer(), new StringDeserializer())) {
            return uncommitted.endOffsets(consumer.assignment());
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    @Override
    public void close() {
        writer.shutdownNow();
        producer.close(Duration.ZERO);
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
