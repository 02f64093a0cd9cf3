package io.millrace.runtime.local;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.durable.LocalPosition;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.DiskView;
import io.millrace.runtime.state.TaskId;
import io.millrace.runtime.task.Checkpoint;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A pull query on a table. It waits until the tasks it needs are readable, then reads one snapshot of their committed
 * state on a shared pool, giving way between batches and while the client is slow. A partial answer is never given.
 */
public final class TablePull {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int STALL_SECONDS = 120;
    private static final long RETRY_MILLIS = 10;
    private static final int ENTRIES_PER_TURN = 1_000;

    private record Source(DiskView state, long clockMillis) {}

    private final TransientPlan plan;
    private final Deployment keeper;
    private final int stage;
    private final RowSink sink;
    private final Services services;
    private final ScheduledExecutorService pool;
    private final long startedNanos = System.nanoTime();
    /** Requests for a turn that no turn has seen yet. Whoever raises it from 0 starts one, so turns never overlap. */
    private final AtomicInteger wakeUps = new AtomicInteger();

    private final Map<Integer, Source> sources = new HashMap<>();
    private volatile boolean cancelled;
    private volatile boolean alarmSet;
    private long readNanos = startedNanos;
    private @Nullable TableScan scan;
    private Database.@Nullable Snapshot snapshot;

    public TablePull(
            TransientPlan plan, Deployment keeper, RowSink sink, Services services, ScheduledExecutorService pool) {
        this.plan = plan;
        this.keeper = keeper;
        this.stage = keeper.stages().size() - 1;
        this.sink = sink;
        this.services = services;
        this.pool = pool;
    }

    /** Starts it, or lets it go on after the sink was full. */
    public void resume() {
        if (wakeUps.getAndIncrement() == 0) {
            schedule(this::turn, 0);
        }
    }

    public void cancel() {
        cancelled = true;
        resume();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A turn reports its own failures.
    private void schedule(Runnable work, long delayMillis) {
        try {
            pool.schedule(work, delayMillis, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            fail(SqlException.of(ErrorCode.UNAVAILABLE).because("the server is shutting down"));
        }
    }

    private void turn() {
        int seen = wakeUps.get();
        try {
            if (!cancelled) {
                work();
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(ResultRows.forClient(e));
        }
        if (cancelled) {
            closeSnapshot();
        } else if (wakeUps.addAndGet(-seen) > 0) {
            schedule(this::turn, 0);
        }
    }

    private void work() {
        if (scan == null) {
            scan = new TableScan(plan, keeper.plan().lastStage(), sink);
        }
        if (snapshot == null) {
            if (!open(scan)) {
                schedule(this::resume, RETRY_MILLIS);
                return;
            }
            sink.started();
        }
        if (sink.isFull()) {
            awaitClient();
            return;
        }
        readNanos = System.nanoTime();
        boolean finished = scan.advance(
                partition -> requireNonNull(sources.get(partition)).state(),
                partition -> requireNonNull(sources.get(partition)).clockMillis(),
                ENTRIES_PER_TURN);
        sink.flush();
        if (finished) {
            cancelled = true;
            sink.complete(scan.isLimitReached());
        } else {
            resume();
        }
    }

    /** A snapshot keeps RocksDB from dropping old data, so a client that has stopped reading cannot keep one. */
    private void awaitClient() {
        if (System.nanoTime() - readNanos > TimeUnit.SECONDS.toNanos(STALL_SECONDS)) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED).because("the client read no rows for %d s", STALL_SECONDS);
        }
        if (!alarmSet) {
            alarmSet = true;
            schedule(this::onAlarm, 1_000);
        }
    }

    private void onAlarm() {
        alarmSet = false;
        resume();
    }

    private boolean open(TableScan wanted) {
        Set<Integer> partitions = wanted.partitions();
        // Asked before the snapshot is taken, so that the snapshot is at least as new as the answer.
        Optional<Integer> missing = partitions.stream()
                .filter(partition -> !services.readable().containsKey(id(partition)))
                .findAny();
        if (missing.isPresent()) {
            checkHope(wanted.table(), missing.get());
            return false;
        }
        snapshot = services.database().snapshot();
        for (int partition : partitions) {
            DiskView state = snapshot.of(id(partition));
            LocalPosition position = LocalPosition.of(state);
            Checkpoint checkpoint = position == null ? null : position.checkpoint();
            if (checkpoint == null || !services.readable().containsKey(id(partition))) {
                closeSnapshot();
                checkHope(wanted.table(), partition);
                return false;
            }
            sources.put(partition, new Source(state, checkpoint.clockMillis()));
        }
        return true;
    }

    private TaskId id(int partition) {
        return new TaskId(keeper.number(), stage, partition);
    }

    /** Throws unless waiting longer for a task makes sense. */
    private void checkHope(String table, int partition) {
        Deployment current = services.deployments().current().get(keeper.number());
        if (current == null || current.state() == Deployment.State.STOPPING) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("the query that kept table %s has just been stopped", table);
        }
        TaskReport report = new TaskSpec(keeper, stage, partition).report(services.board());
        if (report.status() == TaskReport.Status.FAILED) {
            throw SqlException.of(ErrorCode.QUERY_FAILED)
                    .because(
                            "table %s is not current, because query %s failed: %s",
                            table, keeper.queryId(), report.error());
        }
        if (System.nanoTime() - startedNanos > PATIENCE_NANOS) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("partition %d of table %s is still loading, or is kept by another node", partition, table)
                    .hint("Try again later.");
        }
    }

    private void fail(RuntimeException cause) {
        if (!cancelled) {
            cancelled = true;
            sink.fail(cause);
        }
    }

    private void closeSnapshot() {
        if (snapshot != null) {
            snapshot.close();
            snapshot = null;
        }
    }
}
