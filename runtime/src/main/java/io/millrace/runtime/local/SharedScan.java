package io.millrace.runtime.local;

import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.fetch.ExpectedTopic;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.MemoryState;
import io.millrace.runtime.task.Task;
import io.millrace.runtime.task.TaskFailure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads and decodes a topic once for all of a worker's push queries that scan it alike and have caught up. A query
 * joins when it stands at the same offsets, and leaves to read for itself as soon as it cannot keep up, so that no
 * query waits for another and none misses a row.
 */
final class SharedScan {
    record Key(Scan scan, Strictness strictness, ExpectedTopic topic) {}

    private static final int ROWS_PER_LOOK = 16;
    private static final int MAX_ROWS_PER_TURN = 1_024;
    private static final int MAX_DELIVERIES_PER_TURN = 64 << 10;

    /**
     * Each delivery costs every follower a write to its socket, however few rows it has. So rows gather for a millisecond
     * for each so many followers, which keeps a crowd from taking the processors from the queries that it follows.
     */
    private static final int FOLLOWERS_PER_MILLISECOND = 8;

    private static final long MOST_GATHER_MILLIS = 100;

    private final Fetcher fetcher;
    private final Task reader;
    private final List<LocalTask> followers = new ArrayList<>();
    private @Nullable TaskFailure fetchFailure;
    private long delivered;
    private long gatherUntilMillis;

    SharedScan(Key key, List<Long> offsets, Fetcher fetcher, Services services) {
        this.fetcher = fetcher;
        reader = new Task(
                "a query on " + key.scan().source(),
                new TransientPlan(TransientPlan.Kind.PUSH, key.scan(), Long.MAX_VALUE, true, key.strictness()),
                scan -> offsets,
                new MemoryState(),
                (row, before) -> deliver(row));
        reader.reportSkipsTo(services.processingLog());
        reader.findSchemasIn(services.kafka().registry().writerSchemas());
        fetcher.add(reader, failure -> fetchFailure = failure);
    }

    Task reader() {
        return reader;
    }

    void add(LocalTask follower) {
        followers.add(follower);
    }

    private void deliver(Row row) {
        delivered++;
        for (int i = 0; i < followers.size(); i++) {
            followers.get(i).take(row, reader);
        }
    }

    /** Returns whether more work is ready. */
    boolean turn(long nowMillis) {
        try {
            if (fetchFailure != null) {
                throw fetchFailure;
            }
            if (nowMillis < gatherUntilMillis) {
                followers.removeIf(LocalTask::leavesSharedScan);
                return false;
            }
            long before = delivered;
            int budget = Math.min(MAX_ROWS_PER_TURN, MAX_DELIVERIES_PER_TURN / Math.max(1, followers.size()));
            boolean more;
            do {
                followers.removeIf(LocalTask::leavesSharedScan);
                more = !followers.isEmpty() && reader.run(ROWS_PER_LOOK);
                budget -= ROWS_PER_LOOK;
            } while (more && budget > 0);
            if (!more && delivered > before) {
                gatherUntilMillis =
                        nowMillis + Math.min(MOST_GATHER_MILLIS, followers.size() / FOLLOWERS_PER_MILLISECOND);
            }
            return more;
        } catch (RuntimeException e) {
            followers.forEach(follower -> follower.fail(TaskFailure.forClient(e)));
            followers.clear();
            return false;
        }
    }

    /** Stops reading if nobody follows, and says so. */
    boolean closeIfUnused() {
        if (followers.isEmpty()) {
            fetcher.remove(reader);
        }
        return followers.isEmpty();
    }
}
