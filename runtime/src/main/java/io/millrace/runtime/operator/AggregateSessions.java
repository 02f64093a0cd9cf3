package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.Clustering;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** GROUP BY with session windows. A row joins every retained session of its key that lies within the gap. */
final class AggregateSessions implements Operator {
    // A timer's payload starts with one of these, then has the session's key.
    private static final int CLOSE = 0;
    private static final int EXPIRE = 1;

    private record Session(byte[] key, byte[] value, long startMillis, long endMillis) {}

    private final WindowSpec window;
    private final boolean dropsNullKeys;
    private final TaskContext context;
    private final Store store;
    private final GroupLayout layout;
    private final Accumulation accumulation;
    private final Clustering byGroup;
    private final Timers timers;
    private final Operator next;
    private final ByteWriter scratch = new ByteWriter();
    private final Row state;
    private final Row otherState;
    private final Row output;
    private final Row tombstone;

    AggregateSessions(Aggregate node, int storeId, TaskContext context, Operator next) {
        this.window = requireNonNull(node.window());
        this.dropsNullKeys = node.dropsNullKeys();
        this.context = context;
        this.store = context.store();
        this.layout = new GroupLayout(node, storeId);
        this.accumulation = layout.accumulation();
        this.byGroup = store.declare(layout.sessionsByGroup());
        this.next = next;
        this.state = new Row(accumulation.stateWidth());
        this.otherState = new Row(accumulation.stateWidth());
        this.output = new Row(node.traits().schema().size());
        this.tombstone = new Row(output.width());
        this.timers = new Timers(store, storeId + 1, this::onTimer);
    }

    @Override
    public List<Timers> timers() {
        return List.of(timers);
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to aggregate");
            return;
        }
        if (dropsNullKeys && layout.hasNullKey(row)) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "a GROUP BY value is NULL");
            return;
        }
        long streamTime = context.clock().observe(row);
        long time = row.timeMillis();
        List<Session> neighbours = neighbours(row);
        long start =
                neighbours.isEmpty() ? time : Math.min(time, neighbours.get(0).startMillis());
        long end = neighbours.isEmpty()
                ? time
                : Math.max(time, neighbours.get(neighbours.size() - 1).endMillis());
        if (closeMillis(end) <= streamTime) {
            context.skips().skipped(SkipReason.LATE, () -> WindowLifecycle.lateness(time, streamTime));
            return;
        }
        accumulation.load(null, state);
        for (Session neighbour : neighbours) {
            accumulation.merge(state, accumulation.load(neighbour.value(), otherState), 0, neighbour.endMillis());
        }
        accumulation.add(state, row);
        replace(neighbours, new Session(layout.key(row, start).toArray(), accumulation.encode(state), start, end));
    }

    /** Oldest first. */
    private List<Session> neighbours(Row row) {
        long time = row.timeMillis();
        long now = context.clock().nowMillis();
        List<Session> found = new ArrayList<>(2);
        store.scanCluster(
                byGroup, layout.sessionsUpTo(row, EventClock.plus(time, window.sizeMillis())), (key, value) -> {
                    long end = accumulation.timeMillis(accumulation.load(value, otherState));
                    if (end < time - window.sizeMillis() || expiryMillis(end) <= now) {
                        return false;
                    }
                    found.add(0, new Session(key, value, layout.readKey(key, otherState, output), end));
                    return true;
                });
        return found;
    }

    private void replace(List<Session> merged, Session session) {
        // Another row at the same instant is the one case that updates a session instead of replacing it.
        boolean updates = session.startMillis() == session.endMillis() && !merged.isEmpty();
        for (Session old : merged) {
            store.delete(scratch.clear().write(old.key()));
            if (window.emitFinal()) {
                timers.cancel(closeMillis(old.endMillis()), payload(CLOSE, old.key()));
            } else if (!updates) {
                Row replaced = requireNonNull(layout.result(old.key(), old.value()));
                tombstone.copy(0, replaced, 0, layout.keyWidth());
                tombstone.stamp(old.endMillis(), true);
                next.accept(tombstone, replaced);
            }
        }
        store.put(scratch.clear().write(session.key()), session.value());
        if (merged.isEmpty() || merged.get(0).startMillis() != session.startMillis()) {
            timers.set(expiryMillis(session.endMillis()), payload(EXPIRE, session.key()));
        }
        if (window.emitFinal()) {
            timers.set(closeMillis(session.endMillis()), payload(CLOSE, session.key()));
            return;
        }
        layout.readKey(session.key(), state, output);
        accumulation.results(state, output, layout.keyWidth());
        next.accept(output, updates ? layout.result(session.key(), merged.get(0).value()) : null);
    }

    /** A session keeps the expiry timer it started with, which moves itself on if the session has grown since. */
    private int onTimer(long timeMillis, ByteReader payload) {
        int kind = payload.readByte();
        byte[] key = Arrays.copyOfRange(payload.array(), payload.position(), payload.position() + payload.remaining());
        byte[] value = store.get(scratch.clear().write(key));
        if (value == null) {
            return 1;
        }
        long expiry = expiryMillis(accumulation.timeMillis(accumulation.load(value, otherState)));
        if (kind == CLOSE) {
            next.accept(requireNonNull(layout.result(key, value)), null);
        } else if (expiry > timeMillis) {
            timers.set(expiry, payload(EXPIRE, key));
        } else {
            store.delete(scratch);
        }
        return 1;
    }

    /** The first stream time at which a session with this end is closed. */
    private long closeMillis(long endMillis) {
        return EventClock.plus(WindowLifecycle.closeMillis(window, endMillis), 1);
    }

    private long expiryMillis(long endMillis) {
        return EventClock.plus(EventClock.plus(endMillis, window.retentionMillis()), 1);
    }

    private ByteWriter payload(int kind, byte[] key) {
        return scratch.clear().writeByte(kind).write(key);
    }
}
