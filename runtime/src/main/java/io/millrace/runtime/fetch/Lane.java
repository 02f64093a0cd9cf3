package io.millrace.runtime.fetch;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.runtime.wire.BlockConsumer;
import io.millrace.runtime.wire.RecordBlock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** One groupless consumer, pointed at one offset in each of some partitions. */
final class Lane implements AutoCloseable {
    private static final long FRESH = Long.MAX_VALUE;
    /** How much older than the poll that saw it the news of an empty partition may be. */
    private static final long STALENESS_MILLIS = 100;

    /** What the lane is doing in one partition. */
    static final class Track {
        long position = -1;
        boolean paused;
        /** The cursors that the next poll serves. */
        final List<Cursor> served = new ArrayList<>();

        long bytesSinceSeek;
    }

    private final Platform platform;
    private final BlockConsumer consumer;
    private final long maxPaused;
    private final Map<TopicPartition, Track> tracks = new HashMap<>();
    private long lastNewsMillis;
    private long newsBeforeLastMillis;

    Lane(KafkaAccess kafka, String name, long budgetBytes) {
        int maxFetchBytes = (int) Math.max(1 << 20, Math.min(8 << 20, budgetBytes / 4));
        maxPaused = budgetBytes / (maxFetchBytes / 2);
        Map<String, Object> settings = kafka.reader(name);
        settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, maxFetchBytes);
        settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, maxFetchBytes / 2);
        consumer = kafka.platform().blockConsumer(settings);
        platform = kafka.platform();
    }

    @Nullable
    Track track(TopicPartition partition) {
        return tracks.get(partition);
    }

    boolean isIdle() {
        return tracks.isEmpty();
    }

    /** Makes the next poll read from an offset, for those cursors from there on that have less queued than the limit. */
    void follow(TopicPartition partition, long offset, List<Cursor> cursors, long queueLimitBytes) {
        Track track = tracks.get(partition);
        boolean wanted = false;
        for (Cursor cursor : cursors) {
            wanted |= cursor.input().nextOffset() == offset && hasRoom(cursor.input(), queueLimitBytes);
        }
        // A paused partition keeps what was fetched ahead, so only so many may be.
        if (!wanted && (track == null || (!track.paused && pausedCount() >= maxPaused))) {
            leave(partition);
            return;
        }
        if (track == null) {
            track = new Track();
            tracks.put(partition, track);
            consumer.assign(tracks.keySet());
        }
        if (track.position != offset) {
            consumer.seek(partition, offset);
            track.position = offset;
            track.bytesSinceSeek = 0;
        }

        track.served.clear();
        for (Cursor cursor : cursors) {
            Input input = cursor.input();
            if (input.nextOffset() >= offset && hasRoom(input, queueLimitBytes)) {
                track.served.add(cursor);
            }
        }
        if (track.paused == wanted) {
            track.paused = !wanted;
            if (wanted) {
                consumer.resume(partition);
            } else {
                consumer.pause(partition);
            }
        }
    }

    private static boolean hasRoom(Input input, long queueLimitBytes) {
        return !input.isExhausted() && input.queuedBytes() < queueLimitBytes;
    }

    private long pausedCount() {
        return tracks.values().stream().filter(track -> track.paused).count();
    }

    void leave(TopicPartition partition) {
        if (tracks.remove(partition) != null) {
            consumer.assign(tracks.keySet());
        }
    }

    /** Offers what arrives to the cursors it fits, and returns whether anything did. */
    boolean poll(Duration wait) {
        try {
            return pollAndOffer(wait);
        } catch (KafkaException e) {
            // The consumer may be past records that no cursor got. This has it seek again.
            tracks.values().forEach(track -> track.position = -1);
            throw e;
        }
    }

    private boolean pollAndOffer(Duration wait) {
        BlockConsumer.Polled polled;
        try {
            polled = consumer.poll(wait);
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions()
                    .forEach((partition, offset) -> fail(
                            partition,
                            ("offset %d of topic %s, partition"
                                            + " %d is gone: the records expired or were deleted before they were read. Create the"
                                            + " query again to go on without them")
                                    .formatted(offset, partition.topic(), partition.partition())));
            return false;
        } catch (TopicAuthorizationException e) {
            tracks.keySet().stream()
                    .filter(partition -> e.unauthorizedTopics().contains(partition.topic()))
                    .forEach(partition ->
                            fail(partition, "Kafka does not let Millrace read topic " + partition.topic()));
            return false;
        } catch (KafkaException e) {
            // The client names the partition of a corrupt batch only in its message.
            List<TopicPartition> named = tracks.keySet().stream()
                    .filter(partition -> isNamed(partition, e))
                    .toList();
            if (named.isEmpty()) {
                throw e;
            }
            named.forEach(partition -> fail(partition, "Kafka cannot be read: " + e.getMessage()));
            return false;
        }
        // While it works through a large response nothing is fetched, so what is known of a quiet partition grows old.
        long caughtUpAsOf = newsBeforeLastMillis - STALENESS_MILLIS;
        if (!polled.stale()) {
            newsBeforeLastMillis = lastNewsMillis;
            lastNewsMillis = platform.wallMillis();
            caughtUpAsOf = FRESH;
        }
        for (Map.Entry<TopicPartition, Track> entry : tracks.entrySet()) {
            if (!entry.getValue().paused) {
                distribute(entry.getKey(), entry.getValue(), polled.of(entry.getKey()), caughtUpAsOf);
            }
        }
        return !polled.blocks().isEmpty();
    }

    void wake() {
        consumer.wake();
    }

    private static boolean isNamed(TopicPartition partition, KafkaException failure) {
        return Pattern.compile(" " + Pattern.quote(partition.toString()) + "(?!\\d)")
                .matcher(String.valueOf(failure.getMessage()))
                .find();
    }

    private void distribute(TopicPartition partition, Track track, List<RecordBlock> blocks, long caughtUpAsOf) {
        for (RecordBlock block : blocks) {
            track.bytesSinceSeek += block.footprintBytes();
            track.position = block.offset(block.size() - 1) + 1;
        }
        track.position = Math.max(track.position, consumer.position(partition));
        boolean atEnd = consumer.isAtEnd(partition);
        for (Cursor cursor : track.served) {
            Input input = cursor.input();
            if (input.nextOffset() <= track.position) {
                blocks.forEach(input::offer);
                input.skipTo(track.position);
                if (atEnd) {
                    input.markCaughtUp(caughtUpAsOf);
                }
            }
        }
    }

    private void fail(TopicPartition partition, String message) {
        Track track = tracks.get(partition);
        if (track != null) {
            track.served.stream()
                    .filter(cursor -> cursor.input().nextOffset() == track.position)
                    .forEach(cursor -> cursor.onFailure().accept(new TaskFailure(message)));
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
