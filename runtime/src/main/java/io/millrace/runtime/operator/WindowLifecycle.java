package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What time does to tumbling and hopping windows: emits final results, and removes expired segments. */
final class WindowLifecycle {
    // A timer's payload starts with one of these, then has the window's key or the segment.
    private static final int CLOSE = 0;
    private static final int EXPIRE = 1;
    private static final int EXPIRE_COUNTS = 2;

    private static final int TIMERS = 1;
    private static final int CLOSED = 0;

    private static final int DELETES_PER_TIMER = 10_000;

    private final WindowSpec window;
    private final GroupLayout layout;
    private final Store store;
    private final Timers timers;
    private final Operator next;
    private final ByteWriter scratch = new ByteWriter();
    private final @Nullable ValueCounts counts;
    private long lastSegment = -1;

    /** Set for windows over a table, whose rows are not judged late by their own time. */
    private final @Nullable ByteWriter closedKey;

    private long closedMillis = EventClock.UNSET;

    WindowLifecycle(
            WindowSpec window,
            boolean overTable,
            GroupLayout layout,
            @Nullable ValueCounts counts,
            int timersId,
            Store store,
            Operator next) {
        this.counts = counts;
        this.window = window;
        this.layout = layout;
        this.store = store;
        this.next = next;
        this.timers = new Timers(store, timersId, TIMERS, this::onTimer);
        this.closedKey = overTable ? new ByteWriter().writeByte(timersId).writeByte(CLOSED) : null;
        byte[] closed = closedKey == null ? null : store.get(closedKey);
        if (closed != null) {
            closedMillis = new ByteReader().reset(closed).readSigned();
        }
    }

    /** The stream time from which a window takes no more rows. */
    static long closeMillis(WindowSpec window, long startMillis) {
        return EventClock.plus(EventClock.plus(startMillis, window.sizeMillis()), window.graceMillis());
    }

    static String lateness(long timeMillis, long streamTimeMillis) {
        return "its window has closed: its time is %s, and stream time is %s"
                .formatted(Instant.ofEpochMilli(timeMillis), Instant.ofEpochMilli(streamTimeMillis));
    }

    Timers timers() {
        return timers;
    }

    /** Whether final results have been emitted, or state has expired, as far as this window. */
    boolean hasClosed(long startMillis) {
        return closeMillis(window, startMillis) <= closedMillis;
    }

    void opened(ByteWriter key, long startMillis) {
        if (window.emitFinal()) {
            timers.set(
                    closeMillis(window, startMillis),
                    scratch.clear().writeByte(CLOSE).write(key));
        }
        long segment = layout.segmentOf(startMillis);
        if (segment != lastSegment) {
            lastSegment = segment;
            long end = EventClock.plus(layout.segmentEndMillis(segment), window.advanceMillis());
            timers.set(EventClock.plus(end, window.retentionMillis()), expiry(EXPIRE, segment));
            if (counts != null) {
                timers.set(closeMillis(window, end), expiry(EXPIRE_COUNTS, segment));
            }
        }
    }

    private ByteWriter expiry(int kind, long segment) {
        return scratch.clear().writeByte(kind).writeUnsigned(segment);
    }

    private int onTimer(long timeMillis, ByteReader payload) {
        if (closedKey != null && timeMillis > closedMillis) {
            closedMillis = timeMillis;
            store.put(closedKey, scratch.clear().writeSigned(closedMillis).toArray());
        }
        int kind = payload.readByte();
        if (kind == CLOSE) {
            ByteWriter key = scratch.clear().write(payload.array(), payload.position(), payload.remaining());
            byte[] stored = store.get(key);
            Row result = stored == null ? null : layout.result(key.array(), stored);
            if (result != null) {
                next.accept(result, null);
            }
            return 1;
        }
        long segment = payload.readUnsigned();
        KeyRange rest = kind == EXPIRE
                ? layout.segment(segment)
                : requireNonNull(counts).under(layout.prefix(segment));
        if (payload.remaining() > 0) {
            rest = rest.after(payload.readSized());
        }
        List<byte[]> expired = store.keys(rest, DELETES_PER_TIMER);
        expired.forEach(key -> store.delete(scratch.clear().write(key)));
        if (expired.size() == DELETES_PER_TIMER) {
            timers.set(timeMillis, expiry(kind, segment).writeSized(expired.get(expired.size() - 1)));
        }
        return expired.size();
    }
}
