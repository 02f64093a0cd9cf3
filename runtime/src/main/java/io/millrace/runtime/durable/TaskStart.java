package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.fetch.ExpectedTopic;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.TaskFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a task's local state level with its checkpoint, without blocking the worker. */
final class TaskStart {
    private static final Logger LOG = LoggerFactory.getLogger(TaskStart.class);

    /** Half of the day for which Kafka keeps deletes by default, which is all that can be assumed of a user's topic. */
    private static final Duration MAX_AGE_OF_TABLE_COPY = Duration.ofHours(12);

    /**
     * Where the task goes on from.
     *
     * @param readableFrom its state is not to be read before its first input reaches this offset
     */
    record Point(Checkpoint checkpoint, long readableFrom) {}

    private final TaskSpec spec;
    private final Services services;
    private final @Nullable TaskState state;
    private final String topicId;
    private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Point> result;
    private ChangelogReader.@Nullable Replay replay;

    TaskStart(TaskSpec spec, Checkpoint committed, Services services) {
        this.spec = spec;
        this.services = services;
        this.state = spec.stage().statefulNodes().isEmpty()
                ? null
                : services.database().claim(spec.id());
        this.topicId = spec.restoreTopicId();
        this.result = ExpectedTopic.verify(spec.topics(), services.brokers()::sharedTopic)
                .thenComposeAsync(unused -> prepareState(committed), steps::add)
                .thenCompose(this::resolveOldest);
    }

    /** Null if the stage keeps no state. */
    @Nullable
    TaskState state() {
        return state;
    }

    /** Does what must be done on the worker's thread. Null until the task can start; throws if it cannot. */
    @Nullable
    Point poll() {
        for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
            step.run();
        }
        return result.isDone() ? result.join() : null;
    }

    /** What to store with state that is current at this checkpoint. */
    byte[] position(Checkpoint checkpoint) {
        return new LocalPosition(topicId, checkpoint.changelogOffset(), wallMillis(), checkpoint).encode();
    }

    private CompletableFuture<Point> prepareState(Checkpoint committed) {
        TaskState local = state;
        String changelog = spec.changelogTopic();
        if (local == null) {
            return CompletableFuture.completedFuture(new Point(committed, 0));
        }
        if (changelog == null) {
            return services.brokers()
                    .offset(spec.inputs().get(0), Brokers.Mark.LAST_STABLE)
                    .thenApplyAsync(end -> new Point(resumeTableCopy(local, end), end), steps::add);
        }
        TopicPartition partition = spec.changelog();
        return services.brokers()
                .offset(partition, Brokers.Mark.HIGH_WATERMARK)
                .thenComposeAsync(end -> replay(local, partition, committed.changelogOffset(), end), steps::add)
                .thenApply(unused -> new Point(committed, 0));
    }

    /** A copy of a declared table has no changelog. It goes on from where the local state is, or else starts over. */
    private Checkpoint resumeTableCopy(TaskState local, long endOffset) {
        LocalPosition position = LocalPosition.of(local);
        Checkpoint stored = position == null ? null : position.checkpoint();
        if (position != null
                && stored != null
                && position.leadsTo(
                        topicId,
                        stored.inputs().get(0).offset(),
                        endOffset,
                        wallMillis() - MAX_AGE_OF_TABLE_COPY.toMillis())) {
            return stored;
        }
        LocalPosition.wipe(local);
        return spec.initialCheckpoint();
    }

    private CompletableFuture<@Nullable Void> replay(
            TaskState local, TopicPartition changelog, long lastOffset, long highWatermark) {
        if (highWatermark <= lastOffset) {
            throw new TaskFailure(
                    ("its changelog %s ends at offset %d, before its checkpoint at %d: Kafka has lost committed"
                                    + " records. Create the query again")
                            .formatted(changelog, highWatermark, lastOffset));
        }
        LocalPosition from = LocalPosition.resume(local, topicId, lastOffset, wallMillis());
        boolean behind = from.changelogOffset() < lastOffset;
        if (behind) {
            LOG.info("{} is restoring offsets {} to {} of its changelog", spec, from.changelogOffset() + 1, lastOffset);
        }
        if (from.changelogOffset() + 1 == highWatermark) {
            return CompletableFuture.completedFuture(null);
        }
        // The last stable offset would not do as the end: another producer's open transaction can hold that below
        // committed changes.
        replay = new ChangelogReader.Replay(changelog, local, from, lastOffset, highWatermark);
        return services.restorers().restore(replay).thenRun(() -> {
            if (behind) {
                LOG.info("{} has restored its state", spec);
            }
        });
    }

    /** Whether its changelog is being read, which may take long. */
    boolean isRestoring() {
        return replay != null && !replay.result.isDone();
    }

    /** The offset of the last change that a restore in progress has stored. */
    OptionalLong restoredOffset() {
        return replay == null
                ? OptionalLong.empty()
                : OptionalLong.of(replay.stored().changelogOffset());
    }

    private long wallMillis() {
        return services.kafka().platform().wallMillis();
    }

    private CompletableFuture<Point> resolveOldest(Point point) {
        List<TopicPartition> inputs = spec.inputs();
        List<CompletableFuture<Long>> offsets = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            long offset = point.checkpoint().inputs().get(i).offset();
            offsets.add(
                    offset == Deployment.OLDEST
                            ? services.brokers().offset(inputs.get(i), Brokers.Mark.OLDEST)
                            : CompletableFuture.completedFuture(offset));
        }
        return Brokers.all(offsets)
                .thenApply(known -> new Point(point.checkpoint().withOffsets(known), point.readableFrom()));
    }
}
