package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a source task with nothing to send from holding back event time in later stages.
 *
 * <p>The task may announce a sibling's clock as its own, but only one that was committed before it proved itself idle:
 * it saw that clock, then sent nothing for a timeout, and then reached a freshly fetched high watermark. So a task that
 * is dead, slow or about to wake is never passed over, and when no sibling moves, nothing is written.
 */
final class IdleWatch {
    private static final long TIMEOUT_MILLIS = 5_000;
    private static final long LOOK_INTERVAL_MILLIS = 250;

    private final Task task;
    private final LongSupplier siblingClock;
    private final Function<Input, CompletableFuture<Long>> highWatermark;
    private long lookedMillis = -LOOK_INTERVAL_MILLIS;
    private long candidateMillis = EventClock.UNSET;
    private long quietSinceMillis;
    private long rowsSeen;
    private @Nullable CompletableFuture<List<Long>> ends;

    IdleWatch(Task task, LongSupplier siblingClock, Function<Input, CompletableFuture<Long>> highWatermark) {
        this.task = task;
        this.siblingClock = siblingClock;
        this.highWatermark = highWatermark;
    }

    void poll(long nowMillis) {
        if (nowMillis - lookedMillis < LOOK_INTERVAL_MILLIS) {
            return;
        }
        lookedMillis = nowMillis;
        if (task.rowsSeen() != rowsSeen || candidateMillis <= task.announcedClockMillis()) {
            rowsSeen = task.rowsSeen();
            candidateMillis = siblingClock.getAsLong();
            quietSinceMillis = nowMillis;
            ends = null;
        } else if (nowMillis - quietSinceMillis < TIMEOUT_MILLIS) {
            return;
        } else if (ends == null || ends.isCompletedExceptionally()) {
            ends = Brokers.all(task.inputs().stream().map(highWatermark).toList());
        } else if (ends.isDone() && hasReached(ends.join())) {
            task.adoptClock(candidateMillis);
        }
    }

    private boolean hasReached(List<Long> offsets) {
        List<Input> inputs = task.inputs();
        return IntStream.range(0, inputs.size()).allMatch(i -> inputs.get(i).position() >= offsets.get(i));
    }
}
