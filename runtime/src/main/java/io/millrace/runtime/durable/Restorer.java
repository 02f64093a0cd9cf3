package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.state.Change;
import io.millrace.runtime.state.StateException;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.TaskFailure;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Replays changelogs into local state, for all of the node's tasks at once, on its own thread. Thread-safe. */
public final class Restorer extends ClientThread {
    /**
     * One task's replay.
     *
     * @param from what the state is a copy of now
     * @param lastOffset the last change that the task's checkpoint accounts for
     * @param highWatermark fetched after the takeover. The last stable offset will not do: another producer's open
     *     transaction can hold that below committed changes
     */
    record Job(TopicPartition changelog, TaskState state, LocalPosition from, long lastOffset, long highWatermark) {}

    private record Running(Job job, CompletableFuture<@Nullable Void> result) {}

    private final BlockingQueue<Running> submitted = new LinkedBlockingQueue<>();
    private final Map<TopicPartition, Running> running = new HashMap<>();
    private final Platform platform;
    private final Consumer<byte[], byte[]> consumer;

    public Restorer(KafkaAccess kafka) {
        super("millrace-restore");
        platform = kafka.platform();
        Map<String, Object> settings = kafka.reader("restore");
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 20_000);
        settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
        consumer = kafka.platform().consumer(settings, new ByteArrayDeserializer());
    }

    /** Ends by itself, with a failure, if the claim on the state lapses. */
    CompletableFuture<@Nullable Void> restore(Job job) {
        Running restore = new Running(job, new CompletableFuture<>());
        submitted.add(restore);
        return restore.result();
    }

    @Override
    protected void step() throws InterruptedException {
        for (Running next = platform.take(submitted, running.isEmpty() ? 100 : 0);
                next != null;
                next = submitted.poll()) {
            begin(next);
        }
        if (running.isEmpty()) {
            return;
        }
        try {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(20));
            running.values()
                    .forEach(restore ->
                            apply(restore, records.records(restore.job().changelog())));
        } catch (OffsetOutOfRangeException e) {
            for (TopicPartition partition : e.partitions()) {
                Running restore = requireNonNull(running.get(partition));
                restore.job().state().wipe();
                restore.result()
                        .completeExceptionally(
                                new TaskFailure("its local state is older than its changelog, and is being rebuilt"));
            }
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            // Each goes on from where it is at its task's next try.
            running.values().forEach(restore -> restore.result().completeExceptionally(e));
        }
        if (running.values().removeIf(restore -> restore.result().isDone())) {
            consumer.assign(running.keySet());
        }
    }

    private void begin(Running restore) {
        Job job = restore.job();
        Running replaced = running.put(job.changelog(), restore);
        if (replaced != null) {
            replaced.result().completeExceptionally(superseded());
        }
        consumer.assign(running.keySet());
        if (job.from().changelogOffset() < 0) {
            consumer.seekToBeginning(List.of(job.changelog()));
        } else {
            consumer.seek(job.changelog(), job.from().changelogOffset() + 1);
        }
    }

    private void apply(Running restore, List<ConsumerRecord<byte[], byte[]>> records) {
        Job job = restore.job();
        try {
            if (!records.isEmpty()) {
                write(job, records);
            } else if (!job.state().isClaimed()) {
                throw superseded();
            }
            // Markers, aborted records and compaction leave gaps, so only the position can tell that it is done.
            if (Brokers.position(consumer, job.changelog()) >= job.highWatermark()) {
                restore.result().complete(null);
            }
        } catch (TaskFailure | StateException e) {
            restore.result().completeExceptionally(e);
        }
    }

    private static void write(Job job, List<ConsumerRecord<byte[], byte[]>> records) {
        long last = records.get(records.size() - 1).offset();
        if (last > job.lastOffset()) {
            throw new TaskFailure(
                    ("its changelog %s has a committed record at offset %d, beyond its checkpoint at %d: a"
                                    + " transaction was torn. Its state cannot be trusted, so create the query again")
                            .formatted(job.changelog(), last, job.lastOffset()));
        }
        List<Change> changes = records.stream()
                .map(record -> ChangelogFormat.read(record.key(), record.value()))
                .toList();
        LocalPosition reached =
                new LocalPosition(job.from().topicId(), last, job.from().currentAtMillis(), null);
        if (!job.state().apply(changes, reached.encode())) {
            throw superseded();
        }
    }

    static TaskFailure superseded() {
        return new TaskFailure("another worker of this node has taken over its state");
    }

    @Override
    protected void release() {
        Brokers.closeQuickly(consumer);
    }
}
