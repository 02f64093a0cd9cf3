package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.state.Changes;
import io.millrace.runtime.state.StateException;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.runtime.wire.BlockConsumer;
import io.millrace.runtime.wire.RecordBlock;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Copies changelogs into local state with one consumer. It gathers large batches, because RocksDB takes keys several
 * times faster in order than as they come. It belongs to one thread.
 */
final class ChangelogReader implements AutoCloseable {
    /** One task's copy. It is over when {@link #result} is done; whoever holds it may end it so. */
    static final class Replay {
        final CompletableFuture<@Nullable Void> result = new CompletableFuture<>();
        final TopicPartition changelog;
        final TaskState state;
        private final long lastOffset;
        private final long endOffset;
        private Changes pending = new Changes();
        private long readOffset;
        private volatile LocalPosition stored;

        /**
         * Goes on from what the state is a copy of.
         *
         * @param lastOffset the last change that the task's checkpoint accounts for
         * @param endOffset where to stop reading
         */
        Replay(TopicPartition changelog, TaskState state, LocalPosition from, long lastOffset, long endOffset) {
            this.changelog = changelog;
            this.state = state;
            this.stored = from;
            this.readOffset = from.changelogOffset();
            this.lastOffset = lastOffset;
            this.endOffset = endOffset;
        }

        /** What is on the disk. Any thread may ask. */
        LocalPosition stored() {
            return stored;
        }

        /** Writes what has been read, if anything, with this position. */
        void store(LocalPosition position) {
            write(state::apply, position);
        }

        private void store() {
            writePending(state::apply);
        }

        /** For catching up. A copy that keeps up has keys in the memtable, and each file would force a flush. */
        private void load() {
            writePending(state::load);
        }

        private void writePending(BiPredicate<Changes, byte[]> writer) {
            if (!pending.isEmpty()) {
                write(
                        writer,
                        new LocalPosition(stored.topicId(), readOffset, stored.currentAtMillis(), stored.checkpoint()));
            }
        }

        private void write(BiPredicate<Changes, byte[]> writer, LocalPosition position) {
            if (!writer.test(pending, position.encode())) {
                throw superseded();
            }
            stored = position;
            pending = new Changes();
        }

        private void take(RecordBlock block) {
            long blockEnd = block.offset(block.size() - 1);
            if (blockEnd > lastOffset) {
                throw new TaskFailure(
                        ("its changelog %s has a committed record at offset %d, beyond its checkpoint at %d: a"
                                        + " transaction was torn. Its state cannot be trusted, so create the query again")
                                .formatted(changelog, block.offset(block.firstFrom(lastOffset + 1)), lastOffset));
            }
            for (int record = 0; record < block.size(); record++) {
                ChangelogFormat.read(block, record, pending);
            }
            readOffset = blockEnd;
        }

        /** Ends it if the step fails. */
        void attempt(Runnable step) {
            try {
                step.run();
            } catch (TaskFailure | StateException e) {
                result.completeExceptionally(e);
            }
        }
    }

    private final Map<TopicPartition, Replay> replays = new LinkedHashMap<>();
    private final BlockConsumer consumer;
    private final long budgetBytes;

    ChangelogReader(KafkaAccess kafka, String name, int maxWaitMillis, long budgetBytes) {
        this.budgetBytes = budgetBytes;
        Map<String, Object> settings = kafka.reader(name);
        settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 4 << 20);
        settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 4 << 20);
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, maxWaitMillis);
        consumer = kafka.platform().blockConsumer(settings);
    }

    boolean isIdle() {
        return replays.isEmpty();
    }

    void begin(Replay replay) {
        Replay replaced = replays.put(replay.changelog, replay);
        if (replaced != null) {
            replaced.result.completeExceptionally(superseded());
        }
        consumer.assign(replays.keySet());
        if (replay.readOffset < 0) {
            consumer.seekToBeginning(replay.changelog);
        } else {
            consumer.seek(replay.changelog, replay.readOffset + 1);
        }
    }

    /** The offset up to which all is on the disk, if nothing waits to be written. Markers and compaction leave gaps. */
    long storedUpTo(Replay replay) {
        return replay.pending.isEmpty() ? Math.max(replay.readOffset, consumer.position(replay.changelog) - 1) : -2;
    }

    void poll(Duration wait) {
        if (replays.values().removeIf(replay -> replay.result.isDone())) {
            consumer.assign(replays.keySet());
        }
        if (replays.isEmpty()) {
            return;
        }
        try {
            BlockConsumer.Polled polled = consumer.poll(wait);
            replays.values().forEach(replay -> replay.attempt(() -> advance(replay, polled.of(replay.changelog))));
        } catch (OffsetOutOfRangeException e) {
            for (TopicPartition partition : e.partitions()) {
                Replay replay = requireNonNull(replays.get(partition));
                replay.attempt(() -> {
                    replay.state.wipe();
                    throw new TaskFailure("its local state is older than its changelog, and is being rebuilt");
                });
            }
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            // Each goes on from where it is at its next try.
            replays.values().forEach(replay -> replay.result.completeExceptionally(e));
        }
        makeRoom();
    }

    /** Stores the largest batches first, so that the others can grow. */
    private void makeRoom() {
        List<Replay> live = replays.values().stream()
                .filter(replay -> !replay.result.isDone())
                .sorted(Comparator.comparingLong(replay -> -replay.pending.footprintBytes()))
                .toList();
        long heldBytes = live.stream()
                .mapToLong(replay -> replay.pending.footprintBytes())
                .sum();
        for (int i = 0; heldBytes > budgetBytes; i++) {
            Replay largest = live.get(i);
            heldBytes -= largest.pending.footprintBytes();
            largest.attempt(largest::load);
        }
    }

    private void advance(Replay replay, List<RecordBlock> blocks) {
        if (!replay.state.isClaimed()) {
            throw superseded();
        }
        blocks.forEach(replay::take);
        // The last offset may never come, so only the position can tell that it is done.
        if (replay.endOffset != Long.MAX_VALUE && consumer.position(replay.changelog) >= replay.endOffset) {
            replay.load();
            replay.result.complete(null);
        } else if (!replay.pending.isEmpty() && consumer.isAtEnd(replay.changelog)) {
            replay.store();
        }
    }

    static TaskFailure superseded() {
        return new TaskFailure("another worker of this node has taken over its state");
    }

    @Override
    public void close() {
        consumer.close();
    }
}
