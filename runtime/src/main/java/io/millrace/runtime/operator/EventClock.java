package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;

/**
 * A task's event time, which never goes back. Windows close and state expires by it.
 *
 * <p>In a task that reads a source it is the latest time among the rows that reached a window or a repartition. After
 * a repartition it is the least of the senders' clocks, so that a fast sender closes no window on a slow one.
 */
public final class EventClock {
    /** Event times are never negative. */
    public static final long UNSET = -1;

    private final boolean followsRows;
    private final Origin origin;
    private long nowMillis;
    private long rowsSeen;

    public EventClock(boolean followsRows, long nowMillis, Origin origin) {
        this.followsRows = followsRows;
        this.nowMillis = nowMillis;
        this.origin = origin;
    }

    public long nowMillis() {
        return nowMillis;
    }

    public void advanceTo(long millis) {
        nowMillis = Math.max(nowMillis, millis);
    }

    /**
     * Notes a row, and returns the stream time to judge its lateness by. That is its source partition's, even after
     * repartitions, so the verdict does not depend on which task ran first.
     */
    public long observe(Row row) {
        rowsSeen++;
        if (followsRows) {
            advanceTo(row.timeMillis());
        }
        return Math.max(nowMillis, origin.streamTimeMillis);
    }

    /** Stands still while the task is idle. */
    public long rowsSeen() {
        return rowsSeen;
    }

    /** A time plus a duration, which stops at the end of time instead of wrapping. */
    static long plus(long millis, long durationMillis) {
        long sum = millis + durationMillis;
        return sum < millis ? Long.MAX_VALUE : sum;
    }
}
