package io.millrace.runtime.durable;

import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a partition of a stream with nothing to send from holding back event time in joins and later stages.
 *
 * <p>It may announce the clock of any other partition of the query's streams as its own, but only one that was
 * committed before it proved itself idle: it saw that clock, then sent nothing for a timeout, and then reached a freshly
 * fetched high watermark. So a task that is dead, slow or about to wake is never passed over, and when no other
 * partition moves, nothing is written.
 */
final class IdleWatch {
    private static final long TIMEOUT_MILLIS = 5_000;
    private static final long LOOK_INTERVAL_MILLIS = 250;

    private final Input input;
    private final LongSupplier latestClock;
    private final Supplier<CompletableFuture<Long>> highWatermark;
    private long lookedMillis = -LOOK_INTERVAL_MILLIS;
    private long candidateMillis = EventClock.UNSET;
    private long quietSinceMillis;
    private long rowsSeen;
    private @Nullable CompletableFuture<Long> end;

    IdleWatch(Input input, LongSupplier latestClock, Supplier<CompletableFuture<Long>> highWatermark) {
        this.input = input;
        this.latestClock = latestClock;
        this.highWatermark = highWatermark;
    }

    /** One for each input of a task that needs it. */
    static List<IdleWatch> allOf(TaskSpec spec, Task task, Services services) {
        if (!spec.wiring().sharesTime(spec.stageIndex())) {
            return List.of();
        }
        List<List<Integer>> streams = spec.deployment().plan().stages().stream()
                .map(IdleWatch::streamsOf)
                .toList();
        return streams.get(spec.stageIndex()).stream()
                .map(task.inputs()::get)
                .map(input -> new IdleWatch(
                        input,
                        () -> latestClock(spec.deployment(), streams, services),
                        () -> services.brokers().offset(Fetcher.partitionOf(input), Brokers.Mark.HIGH_WATERMARK)))
                .toList();
    }

    /** Which of a stage's inputs read a stream from its own topic. */
    private static List<Integer> streamsOf(Stage stage) {
        List<PlanNode> leaves = stage.leaves();
        return IntStream.range(0, leaves.size())
                .filter(leaf ->
                        leaves.get(leaf) instanceof Scan scan && !scan.traits().table())
                .boxed()
                .toList();
    }

    private static long latestClock(Deployment query, List<List<Integer>> streams, Services services) {
        long horizon = services.kafka().platform().wallMillis() + EventClock.MAX_FUTURE_MILLIS;
        long latest = EventClock.UNSET;
        for (int stage = 0; stage < streams.size(); stage++) {
            int partitions = streams.get(stage).isEmpty()
                    ? 0
                    : query.plan().stages().get(stage).partitions();
            for (int partition = 0; partition < partitions; partition++) {
                byte[] checkpoint = services.board().latest(query, stage, partition);
                if (checkpoint != null) {
                    List<Checkpoint.Position> inputs =
                            Checkpoint.decode(checkpoint).inputs();
                    for (int stream : streams.get(stage)) {
                        long clock = inputs.get(stream).clockMillis();
                        latest = clock > horizon ? latest : Math.max(latest, clock);
                    }
                }
            }
        }
        return latest;
    }

    void poll(long nowMillis) {
        if (nowMillis - lookedMillis < LOOK_INTERVAL_MILLIS) {
            return;
        }
        lookedMillis = nowMillis;
        EventClock clock = input.clock();
        if (clock.rowsSeen() != rowsSeen || candidateMillis <= clock.announcedMillis()) {
            rowsSeen = clock.rowsSeen();
            candidateMillis = latestClock.getAsLong();
            quietSinceMillis = nowMillis;
            end = null;
        } else if (nowMillis - quietSinceMillis < TIMEOUT_MILLIS) {
            return;
        } else if (end == null || end.isCompletedExceptionally()) {
            end = highWatermark.get();
        } else if (end.isDone() && input.position() >= end.join()) {
            clock.adopt(candidateMillis);
        }
    }
}
