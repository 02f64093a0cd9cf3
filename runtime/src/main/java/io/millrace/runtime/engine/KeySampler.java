package io.millrace.runtime.engine;

import io.millrace.planner.analyze.Scans;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Partitioning.Hash;
import io.millrace.planner.plan.RecordLayout;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.task.KeySample;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Finds out how a topic's producers place keys, from its oldest and newest records. Thread-safe. */
final class KeySampler {
    private static final int MOST_PARTITIONS = 16;
    private static final int RECORDS_AT_EACH_END = 100;
    private static final int FETCH_BYTES = 64 << 10;
    private static final int MOST_REMEMBERED = 1_000;
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration TRUSTED_BY_INSERTS = Duration.ofMinutes(1);

    /** For a topic whose records have told nothing, as when they have no keys. */
    private static final Duration RETRIED_BY_INSERTS = Duration.ofSeconds(5);

    private record Subject(Topics.Topic topic, RecordLayout layout) {}

    private record Finding(Optional<Hash> hash, Map<TopicPartition, Long> ends, long madeNanos) {}

    private final Topics topics;
    private final KafkaAccess kafka;
    private final Map<Subject, Finding> findings = new ConcurrentHashMap<>();

    KeySampler(Topics topics, KafkaAccess kafka) {
        this.topics = topics;
        this.kafka = kafka;
    }

    /** As {@link #hashOf}, but what has been found is believed for a while. */
    Optional<Hash> recentHashOf(Source source, Topics.Topic topic) {
        Finding known = findings.get(new Subject(topic, source.layout()));
        if (known == null || known.ends().values().stream().allMatch(end -> end == 0)) {
            return hashOf(source, topic);
        }
        Duration trusted = known.hash().isPresent() ? TRUSTED_BY_INSERTS : RETRIED_BY_INSERTS;
        return System.nanoTime() - known.madeNanos() < trusted.toNanos() ? known.hash() : hashOf(source, topic);
    }

    /** Empty if it makes no difference, or the records do not tell the hashes apart. */
    Optional<Hash> hashOf(Source source, Topics.Topic topic) {
        if (topic.partitions() == 1 || source.layout().keyColumns().isEmpty()) {
            return Optional.empty();
        }
        Subject subject = new Subject(topic, source.layout());
        Map<TopicPartition, Long> ends = topics.endOffsets(topic.topicPartitions());
        Finding finding = findings.get(subject);
        if (finding == null || !finding.ends().equals(ends)) {
            finding = new Finding(sample(source, topic, ends), ends, System.nanoTime());
            if (findings.size() >= MOST_REMEMBERED) {
                findings.clear();
            }
            findings.put(subject, finding);
        }
        return finding.hash();
    }

    private Optional<Hash> sample(Source source, Topics.Topic topic, Map<TopicPartition, Long> ends) {
        if (ends.values().stream().allMatch(end -> end == 0)) {
            return Optional.empty();
        }
        Map<TopicPartition, Long> starts = topics.startOffsets(ends.keySet());
        Map<TopicPartition, Long> heads = new HashMap<>();
        Map<TopicPartition, Long> tails = new HashMap<>();
        ends.forEach((partition, end) -> {
            long start = starts.getOrDefault(partition, end);
            if (start < end && heads.size() < MOST_PARTITIONS) {
                heads.put(partition, start);
                tails.put(partition, Math.max(start, end - RECORDS_AT_EACH_END));
            }
        });
        KeySample sample = new KeySample(Scans.declaredColumns(source, topic.partitions()));
        Map<String, Object> settings = kafka.reader("sampler");
        settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, FETCH_BYTES);
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        Consumer<ByteBuffer, ByteBuffer> consumer = kafka.platform().consumer(settings, new ByteBufferDeserializer());
        try {
            read(consumer, tails, ends, sample);
            heads.entrySet().removeAll(tails.entrySet());
            read(consumer, heads, ends, sample);
        } catch (KafkaException e) {
            // The right to write to a topic does not bring the right to read it, and tasks check what they rely on.
            return Optional.empty();
        } finally {
            Brokers.closeQuickly(consumer);
        }
        return sample.hash();
    }

    private static void read(
            Consumer<ByteBuffer, ByteBuffer> consumer,
            Map<TopicPartition, Long> from,
            Map<TopicPartition, Long> ends,
            KeySample sample) {
        Map<TopicPartition, Long> until = new HashMap<>();
        consumer.assign(from.keySet());
        from.forEach((partition, offset) -> {
            consumer.seek(partition, offset);
            until.put(partition, Math.min(offset + RECORDS_AT_EACH_END, ends.getOrDefault(partition, offset)));
        });
        long startedNanos = System.nanoTime();
        while (!until.isEmpty() && System.nanoTime() - startedNanos < PATIENCE.toNanos()) {
            consumer.poll(Duration.ofMillis(10)).forEach(record -> sample.add(record.partition(), record.key()));
            until.entrySet().removeIf(wanted -> Brokers.position(consumer, wanted.getKey()) >= wanted.getValue());
            consumer.assign(until.keySet());
        }
    }
}
