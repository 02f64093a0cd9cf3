package io.millrace.runtime.read;

import io.millrace.planner.settings.Setting;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A pull query that runs in short turns on a shared pool, one turn at a time, and holds no thread while it waits. It
 * ends either whole or with an error, unless it is cancelled.
 */
abstract class Turns implements Running {
    final RowSink sink;
    private final ScheduledExecutorService pool;
    private final Duration timeLimit;
    private final long startNanos = System.nanoTime();

    /** Requests for a turn that no turn has seen yet. Whoever raises it from 0 starts one, so turns never overlap. */
    private final AtomicInteger wakeUps = new AtomicInteger();

    private volatile boolean ended;
    private volatile boolean alarmSet;
    private volatile boolean alarmRang;
    private long rowsLeft;
    private boolean started;

    /** A time limit of zero is none. */
    Turns(ScheduledExecutorService pool, long limit, Duration timeLimit, RowSink sink) {
        this.pool = pool;
        this.rowsLeft = limit;
        this.timeLimit = timeLimit;
        this.sink = sink;
    }

    /** Does a little, and sees to it that it is woken when it can do more. */
    abstract void work(boolean mayBlock);

    /** Called once, after the last turn. */
    abstract void release();

    @Override
    public final void resume() {
        wake(false);
    }

    @Override
    public final void cancel() {
        if (!ended) {
            ended = true;
            wake(false);
        }
    }

    /** {@code here} lets the turn run on the calling thread, which may not block. */
    final void wake(boolean here) {
        if (wakeUps.getAndIncrement() != 0) {
            return;
        }
        if (here) {
            turn(false);
        } else {
            schedule(() -> turn(true), 0);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A turn reports its own failures.
    private void schedule(Runnable work, long delayMillis) {
        try {
            pool.schedule(work, delayMillis, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            fail(SqlException.of(ErrorCode.UNAVAILABLE).because("the server is shutting down"));
        }
    }

    private void turn(boolean mayBlock) {
        int seen = wakeUps.get();
        try {
            if (!ended) {
                checkWanted();
                work(mayBlock);
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(TaskFailure.forClient(e));
        }
        if (ended) {
            release();
        } else if (wakeUps.addAndGet(-seen) > 0) {
            schedule(() -> turn(true), 0);
        }
    }

    /** Throws if the client has left or the time is up. A long turn calls it now and then. */
    final void checkWanted() {
        if (ended) {
            throw SqlException.of(ErrorCode.QUERY_FAILED).because("the query was cancelled");
        }
        if (!timeLimit.isZero() && elapsed().compareTo(timeLimit) > 0) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because("the query has run for its limit of %d ms", timeLimit.toMillis())
                    .hint("Read less, or raise %s.", Setting.PULL_TIMEOUT_MILLIS.key());
        }
    }

    final Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    final long rowsLeft() {
        return rowsLeft;
    }

    final boolean hasStarted() {
        return started;
    }

    final void give(Row row) {
        if (rowsLeft > 0) {
            start();
            rowsLeft--;
            sink.accept(row);
        }
    }

    final void start() {
        if (!started) {
            started = true;
            sink.started();
        }
    }

    final void complete() {
        start();
        ended = true;
        sink.complete(rowsLeft == 0);
    }

    /** Whether the sink is full. The time limit holds meanwhile; how long a client may stall is for its sink to say. */
    final boolean awaitsClient() {
        boolean full = sink.isFull();
        if (full && !timeLimit.isZero()) {
            setAlarm(1_000);
        }
        return full;
    }

    final boolean isAlarmSet() {
        return alarmSet;
    }

    /** Asks for a turn after a while, unless that has been done. */
    final void setAlarm(long millis) {
        if (!alarmSet) {
            alarmSet = true;
            schedule(
                    () -> {
                        alarmRang = true;
                        alarmSet = false;
                        resume();
                    },
                    millis);
        }
    }

    /** Whether the alarm has rung since this was last asked. */
    final boolean hasAlarmRung() {
        boolean rang = alarmRang;
        if (rang) {
            alarmRang = false;
        }
        return rang;
    }

    private void fail(RuntimeException cause) {
        if (!ended) {
            ended = true;
            sink.fail(cause);
        }
    }
}
