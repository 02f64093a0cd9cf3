package io.millrace.runtime.fetch;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.task.TaskFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Feeds all of a worker's task inputs from two consumers, so that queries on one topic share what is fetched. The live
 * one follows each partition's foremost input. The other serves those behind it in turns, so a slow or new query holds
 * up no other. It belongs to the worker's thread.
 */
public final class Fetcher implements AutoCloseable {
    /** A seek throws away what was fetched ahead, so a turn must be worth several fetches. */
    private static final long TURN_BYTES = 16 << 20;

    private static final long MAX_QUEUE_BYTES = 4 << 20;
    private static final Duration SHORT_WAIT = Duration.ofMillis(2);

    private final Platform platform;
    private final Lane live;
    private final Lane catchUp;
    private final long budgetBytes;
    private final Map<TopicPartition, List<Cursor>> feeds = new HashMap<>();
    private final BlockingQueue<Boolean> wakings = new ArrayBlockingQueue<>(1);
    private int cursorCount;

    /** The queues share one budget, which each may exceed by a poll. Each consumer may hold as much again. */
    public Fetcher(KafkaAccess kafka, int worker, long budgetBytes) {
        this.platform = kafka.platform();
        this.live = new Lane(kafka, "live-" + worker, budgetBytes);
        this.catchUp = new Lane(kafka, "catch-up-" + worker, budgetBytes);
        this.budgetBytes = budgetBytes;
    }

    /** {@code onFailure} is called from within {@link #poll}, and must not call back. */
    public void add(Task task, Consumer<TaskFailure> onFailure) {
        for (Input input : task.inputs()) {
            feeds.computeIfAbsent(partitionOf(input), unused -> new ArrayList<>())
                    .add(new Cursor(input, onFailure));
            cursorCount++;
        }
    }

    public void remove(Task task) {
        for (Input input : task.inputs()) {
            TopicPartition partition = partitionOf(input);
            List<Cursor> cursors = requireNonNull(feeds.get(partition));
            cursors.removeIf(cursor -> cursor.input() == input);
            cursorCount--;
            if (cursors.isEmpty()) {
                feeds.remove(partition);
                live.leave(partition);
                catchUp.leave(partition);
            }
        }
    }

    public static TopicPartition partitionOf(Input input) {
        return new TopicPartition(input.topic(), input.partition());
    }

    /** Fills the inputs' queues, waiting at most this long for something to come. Returns whether a record did. */
    public boolean poll(Duration wait) throws InterruptedException {
        long queueLimit = Math.max(1, Math.min(MAX_QUEUE_BYTES, budgetBytes / Math.max(1, cursorCount)));
        feeds.forEach((partition, cursors) -> steer(partition, cursors, queueLimit));
        if (live.isIdle() && catchUp.isIdle()) {
            platform.take(wakings, wait.toMillis());
            return false;
        }
        if (live.isIdle() || catchUp.isIdle()) {
            return (live.isIdle() ? catchUp : live).poll(wait);
        }
        boolean fetched = live.poll(Duration.ZERO);
        return catchUp.poll(fetched || wait.isZero() ? Duration.ZERO : SHORT_WAIT) || fetched;
    }

    /** Cuts short the wait of a poll, since the worker has something else to do. Any thread may call it. */
    public void wake() {
        wakings.offer(true);
        live.wake();
        catchUp.wake();
    }

    private void steer(TopicPartition partition, List<Cursor> cursors, long queueLimit) {
        long foremost = -1;
        for (Cursor cursor : cursors) {
            cursor.input().markBehind();
            if (!cursor.input().isExhausted()) {
                foremost = Math.max(foremost, cursor.input().nextOffset());
            }
        }
        if (foremost < 0) {
            live.leave(partition);
        } else {
            live.follow(partition, foremost, cursors, queueLimit);
        }
        long laggard = nextLaggard(cursors, foremost, queueLimit, catchUp.track(partition));
        if (laggard < 0) {
            catchUp.leave(partition);
        } else {
            catchUp.follow(partition, laggard, cursors, queueLimit);
        }
    }

    /** Where the catch-up lane should read: where it is while the turn lasts, then the next offset up, going round. */
    private static long nextLaggard(List<Cursor> cursors, long foremost, long queueLimit, Lane.@Nullable Track track) {
        long current = track == null ? -1 : track.position;
        long lowest = Long.MAX_VALUE;
        long nextUp = Long.MAX_VALUE;
        boolean waitedFor = false;
        for (Cursor cursor : cursors) {
            Input input = cursor.input();
            long offset = input.nextOffset();
            if (offset >= foremost || input.isExhausted()) {
                continue;
            }
            waitedFor |= offset == current;
            if (input.queuedBytes() < queueLimit) {
                if (offset == current && track != null && track.bytesSinceSeek < TURN_BYTES) {
                    return current;
                }
                lowest = Math.min(lowest, offset);
                nextUp = offset > current ? Math.min(nextUp, offset) : nextUp;
            }
        }
        if (lowest == Long.MAX_VALUE) {
            // Nobody has room. Staying put keeps what was fetched ahead.
            return waitedFor ? current : -1;
        }
        return nextUp == Long.MAX_VALUE ? lowest : nextUp;
    }

    @Override
    public void close() {
        live.close();
        catchUp.close();
    }
}
