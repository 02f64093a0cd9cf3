package io.millrace.runtime.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Deserializer;

/** A consumer that is given its partitions, and reads only committed records, a few at a time. */
class FakeReader<T> {
    private static final class Place {
        long position = -1;
        /** As of the last fetch. */
        long end = -1;

        boolean paused;
    }

    final Incarnation node;
    final World world;
    final FakeKafka kafka;

    private final Deserializer<T> deserializer;
    private final boolean resets;
    private final Map<TopicPartition, Place> places =
            new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparing(TopicPartition::partition));

    FakeReader(Incarnation node, Map<String, Object> settings, Deserializer<T> deserializer) {
        assertThat(settings).containsEntry("isolation.level", "read_committed");
        this.node = node;
        this.world = node.world;
        this.kafka = node.kafka;
        this.deserializer = deserializer;
        this.resets = "earliest".equals(settings.get("auto.offset.reset"));
    }

    public void assign(Collection<TopicPartition> partitions) {
        places.keySet().retainAll(partitions);
        partitions.forEach(partition -> places.computeIfAbsent(partition, unused -> new Place()));
    }

    public Set<TopicPartition> assignment() {
        return Set.copyOf(places.keySet());
    }

    private Place place(TopicPartition partition) {
        Place place = places.get(partition);
        if (place == null) {
            throw new IllegalStateException("No current assignment for partition " + partition);
        }
        return place;
    }

    public void seek(TopicPartition partition, long offset) {
        place(partition).position = offset;
    }

    public void seekToBeginning(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> seek(partition, kafka.log(partition).startOffset));
    }

    public void pause(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> place(partition).paused = true);
    }

    public void resume(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> place(partition).paused = false);
    }

    public long position(TopicPartition partition, Duration wait) {
        if (kafka.log(partition).changesLeader && world.oneIn(2)) {
            throw new SaslAuthenticationException("the new leader refused a connection");
        }
        return place(partition).position;
    }

    public OptionalLong currentLag(TopicPartition partition) {
        Place place = place(partition);
        return place.end < 0 ? OptionalLong.empty() : OptionalLong.of(place.end - place.position);
    }

    public ConsumerRecords<T, T> poll(Duration wait) {
        if (!node.isConnected()) {
            return ConsumerRecords.empty();
        }
        places.forEach(this::requireReadable);
        Map<TopicPartition, List<ConsumerRecord<T, T>>> fetched = new LinkedHashMap<>();
        places.forEach((partition, place) -> {
            FakeLog log = kafka.log(partition);
            if (!place.paused && (place.position >= log.lastStableOffset() || !world.oneIn(4))) {
                List<ConsumerRecord<T, T>> records = fetch(log, place);
                if (!records.isEmpty()) {
                    fetched.put(partition, records);
                }
            }
        });
        if (fetched.isEmpty()) {
            return ConsumerRecords.empty();
        }
        String topic = fetched.keySet().iterator().next().topic();
        world.pass(
                node,
                topic.equals(Workload.SLOTS)
                        ? Point.READING_CHECKPOINTS
                        : Workload.isChangelog(topic) ? Point.READING_CHANGELOG : Point.READING_INPUT);
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
        fetched.keySet().forEach(partition -> next.put(partition, new OffsetAndMetadata(place(partition).position)));
        return new ConsumerRecords<>(fetched, next);
    }

    private void requireReadable(TopicPartition partition, Place place) {
        FakeLog log = kafka.log(partition);
        if (place.paused) {
            return;
        }
        if (place.position < log.startOffset || place.position > log.highWatermark()) {
            if (!resets) {
                throw new OffsetOutOfRangeException(Map.of(partition, place.position));
            }
            place.position = log.startOffset;
        }
        if (world.now() < log.corruptUntilMillis && place.position < log.lastStableOffset()) {
            throw new KafkaException("Record batch for partition %s at offset %d is invalid, cause: Record is corrupt"
                    .formatted(partition, place.position));
        }
    }

    private List<ConsumerRecord<T, T>> fetch(FakeLog log, Place place) {
        place.end = log.lastStableOffset();
        if (place.position >= place.end) {
            return List.of();
        }
        List<ConsumerRecord<T, T>> records = new ArrayList<>();
        long stop = Math.min(place.end, place.position + 1 + world.random.nextInt(world.oneIn(2) ? 6 : 200));
        for (; place.position < stop; place.position++) {
            FakeLog.Entry entry = log.entries.get((int) place.position);
            if (entry.isCommitted() && !entry.removed) {
                byte[] key = entry.record.key();
                byte[] value = entry.record.value();
                records.add(new ConsumerRecord<>(
                        log.name.topic(),
                        log.name.partition(),
                        entry.offset,
                        entry.timestamp,
                        TimestampType.CREATE_TIME,
                        key == null ? -1 : key.length,
                        value == null ? -1 : value.length,
                        deserializer.deserialize(log.name.topic(), key),
                        deserializer.deserialize(log.name.topic(), value),
                        entry.record.headers(),
                        Optional.empty()));
            }
        }
        return records;
    }

    /** Does not answer while a transaction has an offset pending on any of them. */
    public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions, Duration wait) {
        world.pass(node, Point.BEFORE_SLOT_OFFSETS);
        if (!node.isConnected() || partitions.stream().anyMatch(kafka.group::isPending)) {
            throw new TimeoutException("no stable offsets");
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(kafka.group.offsets);
        offsets.keySet().retainAll(partitions);
        world.pass(node, Point.AFTER_SLOT_OFFSETS);
        return offsets;
    }

    public void close(CloseOptions options) {
        places.clear();
    }
}
