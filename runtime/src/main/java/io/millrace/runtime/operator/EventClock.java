package io.millrace.runtime.operator;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Scan;
import io.millrace.runtime.row.Row;

/**
 * The event time of one flow of rows through a task, which never goes back. Windows close and state expires by it. Each
 * input has one, and so has the result of a join of streams, which sets it.
 *
 * <p>For a source it is the latest time among the rows that reached a window, a join of streams or a repartition.
 * After a repartition it is the least of the senders' clocks, so that a fast sender closes no window on a slow one.
 */
public final class EventClock {
    /** Event times are never negative. */
    public static final long UNSET = -1;

    /** A record dated further ahead spoils the clock of its own partition, but must not spread to the others. */
    public static final long MAX_FUTURE_MILLIS = 3_600_000;

    private final boolean followsRows;
    private final Origin origin;
    private long nowMillis;
    private long limitMillis = Long.MAX_VALUE;
    private long othersMillis = Long.MAX_VALUE;
    private long newestMillis = UNSET;
    private long rowsSeen;
    private long idledMillis = UNSET;
    private long adoptedMillis = UNSET;
    private long rowsSeenAtAdoption;

    public EventClock(boolean followsRows, long nowMillis, Origin origin) {
        this.followsRows = followsRows;
        this.nowMillis = nowMillis;
        this.origin = origin;
    }

    /**
     * A new clock for the rows that come out of a node.
     *
     * @param inOrder whether the task gets all of the query's rows in the order of their sources, so that no input of a
     *     join can be behind another
     */
    public static EventClock of(PlanNode node, boolean inOrder, Origin origin) {
        if (node.hasOwnClock() || (node instanceof Join join && join.within() != null)) {
            return new EventClock(inOrder, UNSET, origin);
        }
        return node.inputs().isEmpty()
                ? new EventClock(node instanceof Scan, UNSET, origin)
                : of(node.inputs().get(0), inOrder, origin);
    }

    boolean followsRows() {
        return followsRows;
    }

    public long nowMillis() {
        return nowMillis;
    }

    public void advanceTo(long millis) {
        newestMillis = Math.max(newestMillis, millis);
        nowMillis = Math.max(nowMillis, Math.min(millis, limitMillis));
    }

    /** What it would show if it had never been held. */
    public long newestMillis() {
        return newestMillis;
    }
    /** Advances it for want of rows, which also counts where time is otherwise that of the newest row. */
    public void idleTo(long millis) {
        advanceTo(millis);
        idledMillis = millis;
    }

    long idledMillis() {
        return idledMillis;
    }

    /** Keeps it from passing a time, because rows that old are still to come. */
    public void holdAt(long millis) {
        limitMillis = millis;
    }

    /** Says how far the senders that have more to send have come, apart from the one whose rows are next. */
    public void othersAreAt(long millis) {
        othersMillis = millis;
    }

    /** The row's time, or an earlier one if it has overtaken rows that are still to come. */
    long completeUpTo(Row row) {
        return Math.min(row.timeMillis(), Math.min(othersMillis, limitMillis));
    }

    /** Lets later steps pass over this source up to a time, because it has been idle since that time was reached. */
    public void adopt(long millis) {
        adoptedMillis = millis;
        rowsSeenAtAdoption = rowsSeen;
    }

    /** What joins and later stages are told: an adopted time counts until the next row. */
    public long announcedMillis() {
        return rowsSeen == rowsSeenAtAdoption ? Math.max(nowMillis, adoptedMillis) : nowMillis;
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

    /** Stands still while the input is idle. */
    public long rowsSeen() {
        return rowsSeen;
    }

    /** A time plus a duration, which stops at the end of time instead of wrapping. */
    public static long plus(long millis, long durationMillis) {
        long sum = millis + durationMillis;
        return sum < millis ? Long.MAX_VALUE : sum;
    }
}
