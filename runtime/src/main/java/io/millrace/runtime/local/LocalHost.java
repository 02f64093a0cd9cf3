package io.millrace.runtime.local;

import io.millrace.runtime.durable.Services;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.task.Task;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one worker's {@link LocalTask}s. It belongs to the worker's thread, except for {@link #submit}. */
public final class LocalHost implements AutoCloseable {
    private final Fetcher fetcher;
    private final Queue<LocalTask> tasks = new ConcurrentLinkedQueue<>();
    private final Map<SharedScan.Key, SharedScan> scans = new HashMap<>();

    public LocalHost(Fetcher fetcher) {
        this.fetcher = fetcher;
    }

    public void submit(LocalTask task) {
        tasks.add(task);
    }

    /** Whether it is waiting for other threads, and so should get turns often. */
    public boolean isExpectant() {
        return tasks.stream().anyMatch(LocalTask::isExpectant)
                || scans.values().stream().anyMatch(scan -> !scan.reader().isDrained());
    }

    public Stream<Task> tasks() {
        return tasks.stream().map(LocalTask::task).filter(Objects::nonNull);
    }

    /** Gives every task a turn. Returns whether more work is ready. */
    public boolean turn(long nowMillis) {
        boolean busy = false;
        for (SharedScan scan : scans.values()) {
            busy |= scan.turn(nowMillis);
        }
        scans.values().removeIf(SharedScan::closeIfUnused);
        long wallMillis = System.currentTimeMillis();
        for (Iterator<LocalTask> each = tasks.iterator(); each.hasNext(); ) {
            LocalTask task = each.next();
            busy |= !task.isOver() && task.turn(this, nowMillis, wallMillis);
            if (task.isOver()) {
                each.remove();
                task.release(fetcher);
            }
        }
        return busy;
    }

    Fetcher fetcher() {
        return fetcher;
    }

    /** Makes a task follow the shared scan, which is started if need be. Null if that stands at other offsets. */
    @Nullable
    SharedScan share(SharedScan.Key key, LocalTask task, List<Long> offsets, Services services) {
        SharedScan scan = scans.computeIfAbsent(key, unused -> new SharedScan(key, offsets, fetcher, services));
        if (!LocalTask.positions(scan.reader()).equals(offsets)) {
            return null;
        }
        scan.add(task);
        return scan;
    }

    @Override
    public void close() {
        tasks.forEach(task -> task.fail(SqlException.of(ErrorCode.UNAVAILABLE).because("the server is shutting down")));
    }
}
