package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Within;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.Condition;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams. Each row meets the other side's stored rows that are near it in time, and is stored itself. In an
 * outer join a row without a match waits on a timer, which a match cancels.
 *
 * <p>The join's time is the lesser of its inputs' clocks, so a side that is behind loses no match. Where no side can
 * be behind, it is simply the time of the newest row. The clock that it passes on stays behind every waiting row.
 *
 * <pre>store id | 2  ->  sequence number | time | clock passed on | newest right row | newest left row</pre>
 */
final class JoinStreams implements Operator, Backlog {
    // Waiting rows of equal time are released in this order, which is ksqlDB's.
    private static final int RIGHT = 0;
    private static final int LEFT = 1;
    /** Follows the sides: among the rows as the entry drawn above, among the timers as those of waiting rows. */
    private static final int OWN = 2;

    private static final int RELEASES_AHEAD_OF_A_ROW = 10_000;

    private final Within within;
    private final TaskContext context;
    private final EventClock passedOn;
    private final Side[] sides = new Side[2];
    private final Timers waiting;
    private final long longestWaitMillis;
    private final JoinedRows results;
    private final Condition condition;
    private final Operator next;
    private final ByteWriter progressKey;
    private final ByteWriter scratch = new ByteWriter();
    private final List<Released> released = new ArrayList<>();
    private final Origin inHand = new Origin();
    private byte[] storedProgress;
    private long sequence;
    private long nowMillis = EventClock.UNSET;

    private record Released(Side side, RecentRows.Entry entry, long timeMillis) {}

    JoinStreams(Join node, int storeId, TaskContext context, EventClock left, EventClock right, Operator next) {
        this.within = requireNonNull(node.within());
        this.context = context;
        this.passedOn = context.clock();
        this.results = new JoinedRows(node);
        this.condition = JoinedRows.condition(
                node, Compilers.reportingTo(context.skips()).reporting());
        this.next = next;
        this.sides[LEFT] = new Side(node, LEFT, storeId, left);
        this.sides[RIGHT] = new Side(node, RIGHT, storeId, right);
        this.waiting = new Timers(context.store(), storeId + 1, OWN, this::collect);
        this.longestWaitMillis = Arrays.stream(sides)
                .mapToLong(side -> side.waits ? side.waitMillis : 0)
                .max()
                .orElseThrow();
        this.progressKey = new ByteWriter().writeByte(storeId).writeByte(OWN);
        byte[] stored = context.store().get(progressKey);
        if (stored != null) {
            ByteReader in = new ByteReader().reset(stored);
            sequence = in.readUnsigned();
            nowMillis = in.readSigned();
            passedOn.advanceTo(in.readSigned());
            for (Side side : sides) {
                side.newestMillis = in.readSigned();
            }
        }
        this.storedProgress = progress();
    }

    private final class Side {
        final boolean isLeft;
        final EventClock clock;
        final RecentRows rows;
        /** A row at t matches the other side's from t - back to t + ahead. */
        final long backMillis;

        final long aheadMillis;
        final boolean kept;
        final boolean waits;
        /** From a row's time to the first at which it is padded. */
        final long waitMillis;

        long newestMillis = EventClock.UNSET;

        Side(Join node, int number, int storeId, EventClock clock) {
            this.isLeft = number == LEFT;
            this.clock = clock;
            this.rows = new RecentRows(
                    node.inputs().get(isLeft ? 0 : 1).traits(),
                    isLeft ? node.leftKey() : node.rightKey(),
                    within.retentionMillis(),
                    context.store(),
                    storeId,
                    number);
            this.backMillis = isLeft ? within.beforeMillis() : within.afterMillis();
            this.aheadMillis = isLeft ? within.afterMillis() : within.beforeMillis();
            this.kept = isLeft ? node.kind().keepsLeft() : node.kind().keepsRight();
            this.waits = kept && within.padding() != Within.Padding.AT_ONCE;
            this.waitMillis = aheadMillis + within.graceMillis() + 1;
        }

        /** As in ksqlDB, only newer rows of its own push a side's rows out. */
        long expiryClockMillis() {
            return Math.min(nowMillis, newestMillis);
        }

        long oldestMillis() {
            return rows.oldestMillis(expiryClockMillis());
        }

        long releaseMillis(Row row) {
            return EventClock.plus(row.timeMillis(), waitMillis);
        }
    }

    /** Takes a row of the left side. */
    @Override
    public void accept(Row row, @Nullable Row before) {
        take(sides[LEFT], sides[RIGHT], row);
    }

    Operator rightSide() {
        return (row, before) -> take(sides[RIGHT], sides[LEFT], row);
    }

    private void take(Side own, Side other, Row row) {
        if (row.isTombstone()) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to join");
            return;
        }
        long time = row.timeMillis();
        if (own.rows.keyCodec().hasNull(row)) {
            if (own.kept) {
                emit(results.of(own.isLeft, row, null, time), EventClock.UNSET);
            } else {
                context.skips().skipped(SkipReason.NULL_KEY, () -> "its join key is NULL");
            }
            return;
        }
        long streamTime = own.clock.observe(row);
        if (passedOn.followsRows()) {
            streamTime = EventClock.UNSET;
            nowMillis = Math.max(nowMillis, time);
            release(RELEASES_AHEAD_OF_A_ROW);
        } else {
            nowMillis = inputMillis();
        }
        own.newestMillis = Math.max(own.newestMillis, time);
        boolean matched = emitMatches(own, other, row, streamTime);
        ByteWriter key = time < own.oldestMillis() ? null : own.rows.add(row, sequence++);
        if (matched) {
            return;
        }
        if (key != null && mayWait(own, row)) {
            waiting.set(own.releaseMillis(row), key);
        } else if (own.kept) {
            emit(results.of(own.isLeft, row, null, time), streamTime);
        } else if (key == null) {
            context.skips().skipped(SkipReason.LATE, () -> WindowLifecycle.lateness(time, nowMillis));
        }
    }

    private boolean emitMatches(Side own, Side other, Row row, long streamTimeMillis) {
        long time = row.timeMillis();
        List<RecentRows.Entry> matches = other.rows.between(
                own.rows.keyCodec(),
                row,
                Math.max(time - own.backMillis, other.oldestMillis()),
                EventClock.plus(time, own.aheadMillis));
        boolean matched = false;
        for (RecentRows.Entry entry : matches) {
            Row match = other.rows.read(entry);
            Row pair = results.of(own.isLeft, row, match, Math.max(time, match.timeMillis()));
            if (!condition.test(pair)) {
                continue;
            }
            matched = true;
            if (other.waits) {
                waiting.cancel(other.releaseMillis(match), scratch.clear().write(entry.key()));
            }
            emit(pair, streamTimeMillis);
        }
        return matched;
    }

    private boolean mayWait(Side side, Row row) {
        boolean late = within.padding() == Within.Padding.AFTER_GRACE_UNLESS_LATE
                && EventClock.plus(row.timeMillis(), side.aheadMillis) < nowMillis;
        return side.waits && !late && side.releaseMillis(row) > nowMillis;
    }

    /** Later windows judge the row's lateness by the stream time, or by their own clock if that is later. */
    private void emit(Row result, long streamTimeMillis) {
        Origin origin = context.origin();
        long ofInput = origin.streamTimeMillis;
        origin.streamTimeMillis = streamTimeMillis;
        next.accept(result, null);
        origin.streamTimeMillis = ofInput;
    }

    private long idledMillis() {
        return Math.max(sides[LEFT].clock.idledMillis(), sides[RIGHT].clock.idledMillis());
    }

    private long inputMillis() {
        return passedOn.followsRows()
                ? Math.max(nowMillis, idledMillis())
                : Math.max(
                        nowMillis, Math.min(sides[LEFT].clock.announcedMillis(), sides[RIGHT].clock.announcedMillis()));
    }

    @Override
    public boolean isBehind() {
        return inputMillis() > nowMillis
                || waiting.mayBeDue(nowMillis)
                || Arrays.stream(sides).anyMatch(side -> side.rows.expiry().mayBeDue(side.expiryClockMillis()));
    }

    @Override
    public void catchUp(int budget) {
        nowMillis = inputMillis();
        release(budget);
        if (passedOn.followsRows()) {
            passedOn.idleTo(idledMillis());
        } else {
            passedOn.advanceTo(nowMillis);
        }
        // A row must not expire before it is padded.
        if (!waiting.mayBeDue(nowMillis)) {
            for (Side side : sides) {
                side.rows.expiry().fire(side.expiryClockMillis(), budget);
            }
        }
    }

    /** Pads the rows that have waited in vain, oldest first. */
    private void release(int budget) {
        holdClock();
        waiting.fire(nowMillis, budget);
        if (!released.isEmpty()) {
            padReleased();
        }
        holdClock();
    }

    /** These rows have nothing to do with the one in hand, if there is one. */
    private void padReleased() {
        Origin origin = context.origin();
        inHand.copy(origin);
        origin.clear();
        released.sort(Comparator.comparingLong(Released::timeMillis));
        for (Released each : released) {
            Side side = each.side();
            emit(results.of(side.isLeft, side.rows.read(each.entry()), null, each.timeMillis()), EventClock.UNSET);
        }
        released.clear();
        origin.copy(inHand);
    }

    private int collect(long timeMillis, ByteReader payload) {
        scratch.clear().write(payload.array(), payload.position(), payload.remaining());
        RecentRows.Entry entry = new RecentRows.Entry(
                scratch.toArray(), requireNonNull(context.store().get(scratch)));
        Side side = sides[RecentRows.sideOf(entry.key())];
        released.add(new Released(side, entry, timeMillis - side.waitMillis));
        return 1;
    }

    private void holdClock() {
        long earliest = waiting.earliestMillis();
        passedOn.holdAt(earliest == Long.MAX_VALUE ? earliest : earliest - longestWaitMillis);
    }

    @Override
    public void flush() {
        byte[] progress = progress();
        if (!Arrays.equals(progress, storedProgress)) {
            context.store().put(progressKey, progress);
            storedProgress = progress;
        }
    }

    private byte[] progress() {
        scratch.clear().writeUnsigned(sequence).writeSigned(nowMillis).writeSigned(passedOn.nowMillis());
        for (Side side : sides) {
            scratch.writeSigned(side.newestMillis);
        }
        return scratch.toArray();
    }
}
