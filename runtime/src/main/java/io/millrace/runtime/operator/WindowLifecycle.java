package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.time.Instant;
import java.util.List;

/** What time does to tumbling and hopping windows: emits final results, and removes expired segments. */
final class WindowLifecycle {
    // A timer's payload starts with one of these, then has the window's key or the segment.
    private static final int CLOSE = 0;
    private static final int EXPIRE = 1;

    private static final int DELETES_PER_TIMER = 10_000;

    private final WindowSpec window;
    private final GroupLayout layout;
    private final Store store;
    private final Timers timers;
    private final Operator next;
    private final ByteWriter scratch = new ByteWriter();
    private long lastSegment = -1;

    WindowLifecycle(WindowSpec window, GroupLayout layout, int timersId, Store store, Operator next) {
        this.window = window;
        this.layout = layout;
        this.store = store;
        this.next = next;
        this.timers = new Timers(store, timersId, this::onTimer);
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
            timers.set(EventClock.plus(end, window.retentionMillis()), expiry(segment));
        }
    }

    private ByteWriter expiry(long segment) {
        return scratch.clear().writeByte(EXPIRE).writeUnsigned(segment);
    }

    private int onTimer(long timeMillis, ByteReader payload) {
        if (payload.readByte() == CLOSE) {
            ByteWriter key = scratch.clear().write(payload.array(), payload.position(), payload.remaining());
            next.accept(layout.result(key.array(), requireNonNull(store.get(key))), null);
            return 1;
        }
        long segment = payload.readUnsigned();
        KeyRange rest = layout.segment(segment);
        if (payload.remaining() > 0) {
            rest = rest.after(payload.readSized());
        }
        List<byte[]> expired = store.keys(rest, DELETES_PER_TIMER);
        expired.forEach(key -> store.delete(scratch.clear().write(key)));
        if (expired.size() == DELETES_PER_TIMER) {
            timers.set(timeMillis, expiry(segment).writeSized(expired.get(expired.size() - 1)));
        }
        return expired.size();
    }
}
