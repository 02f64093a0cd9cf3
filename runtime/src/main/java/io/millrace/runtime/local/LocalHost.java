package io.millrace.runtime.local;

import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.task.Task;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.Iterator;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Runs one worker's {@link LocalTask}s. It belongs to the worker's thread, except for {@link #submit}. */
public final class LocalHost implements AutoCloseable {
    private final Fetcher fetcher;
    private final Queue<LocalTask> tasks = new ConcurrentLinkedQueue<>();

    public LocalHost(Fetcher fetcher) {
        this.fetcher = fetcher;
    }

    public void submit(LocalTask task) {
        tasks.add(task);
    }

    /** Whether it is waiting for other threads, and so should get turns often. */
    public boolean isExpectant() {
        return tasks.stream().map(LocalTask::task).anyMatch(task -> task == null || !task.isDrained());
    }

    public Stream<Task> tasks() {
        return tasks.stream().map(LocalTask::task).filter(Objects::nonNull);
    }

    /** Gives every task a turn. Returns whether more work is ready. */
    public boolean turn(long nowMillis) {
        boolean busy = false;
        for (Iterator<LocalTask> each = tasks.iterator(); each.hasNext(); ) {
            LocalTask task = each.next();
            busy |= !task.isOver() && task.turn(fetcher, nowMillis);
            if (task.isOver()) {
                each.remove();
                task.release(fetcher);
            }
        }
        return busy;
    }

    @Override
    public void close() {
        tasks.forEach(task -> task.fail(SqlException.of(ErrorCode.UNAVAILABLE).because("the server is shutting down")));
    }
}
