package io.millrace.bench.harness;

import io.millrace.client.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;

/** Kafka in a process of its own, the same for every engine. Its topics last from one run to the next. */
public final class Broker implements AutoCloseable {
    public static final int PARTITIONS = 4;

    /** The best found for throughput, for peers and the harness alike. */
    public static final Map<String, Object> PRODUCER_SETTINGS = Map.of(
            "compression.type", "lz4",
            "batch.size", 256 * 1024,
            "linger.ms", 100,
            "retry.backoff.ms", 10,
            "send.buffer.bytes", -1,
            "receive.buffer.bytes", -1);

    public static final Map<String, Object> CONSUMER_SETTINGS = Map.of(
            "max.poll.records", 2000, "fetch.max.wait.ms", 50, "send.buffer.bytes", -1, "receive.buffer.bytes", -1);

    /** A longer gap before a partition's end cannot be only transaction markers. */
    private static final int MOST_MARKERS = 64;

    private static final Duration READ_LIMIT = Duration.ofMinutes(2);

    private final Child process;
    private final String address;
    private final Admin admin;
    private final KafkaConsumer<byte[], byte[]> consumer;

    public Broker(Checkout checkout) throws IOException {
        ProcessBuilder command = checkout.millrace(
                "kafka", "--port", "0", "--data-dir", checkout.scratch("kafka").toString());
        command.environment().remove("MILLRACE_JAVA_OPTS");
        process = new Child("Kafka", command, checkout.scratch("kafka.log"));
        address = process.await("Kafka is listening on ");
        // The client pauses between the partitions whose leaders it knows and those that it has had to look up.
        admin = Admin.create(Map.of("bootstrap.servers", address, "retry.backoff.ms", 1));
        // Waiting at the end of a topic, or between requests for metadata, would hold up the next look for as long.
        consumer = newConsumer(address, Map.of("fetch.max.wait.ms", 1, "retry.backoff.ms", 1));
    }

    /** It reads only what is committed. */
    public KafkaConsumer<byte[], byte[]> newConsumer() {
        return newConsumer(address);
    }

    public static KafkaConsumer<byte[], byte[]> newConsumer(String address) {
        return newConsumer(address, Map.of());
    }

    private static KafkaConsumer<byte[], byte[]> newConsumer(String address, Map<String, Object> changes) {
        Map<String, Object> settings = new HashMap<>(CONSUMER_SETTINGS);
        settings.putAll(changes);
        settings.putAll(Map.of(
                "bootstrap.servers", address, "isolation.level", "read_committed", "auto.offset.reset", "earliest"));
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    public String address() {
        return address;
    }

    public KafkaProducer<Long, byte[]> newProducer() {
        Map<String, Object> settings = new HashMap<>(PRODUCER_SETTINGS);
        settings.put("bootstrap.servers", address);
        return new KafkaProducer<>(settings, new LongSerializer(), new ByteArraySerializer());
    }

    public static List<TopicPartition> partitions(String topic) {
        return partitions(topic, PARTITIONS);
    }

    public static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    public Set<String> topics() {
        return await(admin.listTopics().names());
    }

    public void createTopic(String name) {
        createTopic(name, PARTITIONS);
    }

    public void createTopic(String name, int partitions) {
        await(admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                .all());
        // If a partition refuses a producer's first batch and takes its second, the first is never taken.
        var unused = stableEnds(partitions(name, partitions));
    }

    public void deleteTopics(Predicate<String> doomed) {
        await(admin.deleteTopics(topics().stream().filter(doomed).toList()).all());
    }

    /** High watermarks, which open transactions do not hold back. */
    public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetSpec> latest =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        return await(admin.listOffsets(latest).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, end -> end.getValue().offset()));
    }

    /** Where a reader of committed records stops for now. */
    public Map<TopicPartition, Long> stableEnds(Collection<TopicPartition> partitions) {
        return consumer.endOffsets(partitions);
    }

    /** How many offsets the topic has used, for records and transaction markers. */
    public long size(String topic) {
        return ends(partitions(topic)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    public Map<TopicPartition, Long> committedOffsets(String group) {
        return await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()).entrySet().stream()
                .filter(entry -> entry.getValue() != null)
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }

    /** Whether no record lies at or past these offsets. A transaction marker takes an offset, but is no record. */
    public boolean isDrained(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, Long> ends = new HashMap<>(ends(offsets.keySet()));
        ends.entrySet().removeIf(end -> end.getValue() <= offsets.getOrDefault(end.getKey(), 0L));
        if (ends.entrySet().stream()
                .anyMatch(end -> end.getValue() - offsets.getOrDefault(end.getKey(), 0L) > MOST_MARKERS)) {
            return false;
        }
        return read(offsets, ends, record -> {}) == 0;
    }

    /** Hands over the committed records between the offsets, from 0 where none is given, and counts them. */
    public long read(
            Map<TopicPartition, Long> starts,
            Map<TopicPartition, Long> ends,
            Consumer<ConsumerRecord<byte[], byte[]>> reader) {
        consumer.assign(ends.keySet());
        ends.keySet().forEach(partition -> consumer.seek(partition, starts.getOrDefault(partition, 0L)));
        long deadlineNanos = System.nanoTime() + READ_LIMIT.toNanos();
        long count = 0;
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new Failure("Cannot read up to " + ends + ". Is a transaction stuck?");
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(5))) {
                if (record.offset() < ends.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
                    reader.accept(record);
                    count++;
                }
            }
        }
        consumer.unsubscribe();
        return count;
    }

    private static <T> T await(Future<T> result) {
        try {
            return result.get();
        } catch (ExecutionException e) {
            throw new Failure("Kafka failed: " + e.getCause(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("Interrupted.", e);
        }
    }

    @Override
    public void close() {
        try (process;
                admin) {
            consumer.close();
        }
    }
}
