package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY without a window, or with tumbling or hopping ones.
 *
 * <p>The groups that an epoch touches are held unboxed on the heap. So the store is read once and written once for
 * each of them, and one row is emitted, however many records arrive. Only a partial aggregate may emit more,
 * when it has many groups.
 */
final class AggregateRows implements Operator, Backlog, Foresight {
    /** More partial groups than fit in the processor's cache cost more to hold than to send twice. */
    private static final int MAX_PARTIAL_GROUPS = 12_000;
    /** Holding partial groups pays only if it saves one row in so many. */
    private static final int ROWS_PER_SAVED_ROW = 5;
    /** How many rows then go on one by one, before it tries again. */
    private static final int UNHELD_ROWS = 20 * MAX_PARTIAL_GROUPS;
    /** About what the cache that is a core's own holds. */
    private static final long CACHED_BYTES = 1 << 20;

    private final Aggregate.Phase phase;
    private final @Nullable WindowSpec window;
    private final boolean dropsNullKeys;
    private final boolean overTable;
    private final boolean hasCalls;
    private final boolean readsReplaced;
    private final int windowedBy;
    private final long ttlMillis;
    private final @Nullable ValueCounts counts;
    private final Expiry expiry;
    private final TaskContext context;
    private final GroupLayout layout;
    private final Accumulation accumulation;
    private final @Nullable WindowLifecycle lifecycle;
    private final Operator next;

    private final HeldGroups groups;
    private final Row unheld;
    private final ByteWriter key = new ByteWriter();
    private final Row output;
    private final Row tombstone;
    private long rowsHeld;
    private int unheldRowsLeft;

    private boolean unseeded;

    AggregateRows(Aggregate node, int storeId, boolean passesBefore, TaskContext context, Operator next) {
        this.phase = node.phase();
        this.window = node.window();
        this.dropsNullKeys = node.dropsNullKeys();
        this.overTable = node.input().traits().table();
        this.hasCalls = !node.calls().isEmpty();
        this.readsReplaced = passesBefore || !hasCalls || (overTable && node.empty() == Aggregate.Empty.REMOVED);
        this.windowedBy = requireNonNullElse(node.windowedBy(), -1);
        this.ttlMillis = node.ttlMillis();
        this.counts = node.calls().stream().anyMatch(AggregateCall::isCounted)
                ? new ValueCounts(node, storeId + 1, context.store())
                : null;
        this.expiry = new Expiry(context.store(), storeId + 1, ttlMillis, this::expire);
        this.context = context;
        this.layout = new GroupLayout(node, storeId);
        this.accumulation = layout.accumulation();
        this.lifecycle = window == null || phase == Aggregate.Phase.PARTIAL
                ? null
                : new WindowLifecycle(window, overTable, layout, counts, storeId + 1, context.store(), next);
        this.next = next;
        this.groups = new HeldGroups(accumulation, context);
        this.unheld = new Row(accumulation.stateWidth());
        this.output = new Row(node.traits().schema().size());
        this.tombstone = new Row(output.width());
        this.unseeded = node.empty() == Aggregate.Empty.SEEDED
                && phase != Aggregate.Phase.PARTIAL
                && context.store().get(layout.key(output, 0)) == null;
    }

    @Override
    public List<Timers> timers() {
        return lifecycle == null ? expiry.timers() : List.of(lifecycle.timers());
    }

    @Override
    public boolean isBehind() {
        return unseeded;
    }

    /** An aggregate without GROUP BY has a result before it has a row. */
    @Override
    public void catchUp(int budget) {
        if (unseeded) {
            unseeded = false;
            accumulation.touch(group(layout.key(output, 0), 0), 0);
        }
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (before != null && !(dropsNullKeys && layout.hasNullKey(before))) {
            change(before, -1, row.timeMillis());
        }
        if (row.isTombstone()) {
            if (!overTable) {
                context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to aggregate");
            }
        } else if (dropsNullKeys && layout.hasNullKey(row)) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "a GROUP BY value is NULL");
        } else if (phase == Aggregate.Phase.MERGE) {
            merge(row);
        } else if (overTable) {
            change(row, 1, row.timeMillis());
        } else if (window == null) {
            if (ttlMillis > 0) {
                forgetIfLapsed(row);
            }
            add(row, 0);
        } else {
            addToWindows(row, window);
        }
        if (phase == Aggregate.Phase.PARTIAL && groups.size() >= MAX_PARTIAL_GROUPS) {
            boolean pays = (rowsHeld - groups.size()) * ROWS_PER_SAVED_ROW >= rowsHeld;
            unheldRowsLeft = pays ? 0 : UNHELD_ROWS;
            flush();
        }
    }

    private void add(Row row, long startMillis) {
        ByteWriter groupKey = layout.key(row, startMillis);
        if (unheldRowsLeft > 0) {
            unheldRowsLeft--;
            accumulation.add(accumulation.load(null, unheld), row);
            emit(groupKey, unheld);
            return;
        }
        rowsHeld++;
        Row group = group(groupKey, startMillis);
        accumulation.add(group, row);
        groups.weigh(group);
        if (counts != null) {
            counts.add(groupKey, group, row, 1);
        }
    }

    /** A table's row is in windows by a column, so that it is taken out of those that it was added to. */
    private void change(Row row, int weight, long timeMillis) {
        if (window == null || lifecycle == null) {
            change(row, 0, weight, timeMillis);
            return;
        }
        context.clock().observe(row);
        long time = row.getLong(windowedBy);
        for (long start = time - time % window.advanceMillis();
                start >= 0 && start > time - window.sizeMillis();
                start -= window.advanceMillis()) {
            if (!lifecycle.hasClosed(start)) {
                change(row, start, weight, timeMillis);
            } else if (weight > 0) {
                skipLate(time, context.clock().nowMillis());
            }
        }
    }

    private void change(Row row, long startMillis, int weight, long timeMillis) {
        if (weight > 0) {
            add(row, startMillis);
            return;
        }
        ByteWriter groupKey = layout.key(row, startMillis);
        Row group = group(groupKey, startMillis);
        accumulation.retract(group, row, timeMillis);
        if (counts != null) {
            counts.add(groupKey, group, row, -1);
        }
    }

    private void forgetIfLapsed(Row row) {
        context.clock().observe(row);
        ByteWriter groupKey = layout.key(row, 0);
        if (expiry.hasLapsed(groupKey, context.clock().completeUpTo(row))) {
            accumulation.load(null, group(groupKey, 0));
            forgetValues(groupKey);
        }
        expiry.touch(groupKey, row.timeMillis());
    }

    private int expire(byte[] groupKey, long timeMillis) {
        Row replaced = layout.result(
                groupKey, requireNonNull(context.store().get(key.clear().write(groupKey))));
        context.store().delete(key);
        delete(requireNonNull(replaced), timeMillis);
        return forgetValues(key);
    }

    private int forgetValues(ByteWriter groupKey) {
        List<byte[]> values =
                counts == null ? List.of() : context.store().keys(counts.under(groupKey), Integer.MAX_VALUE);
        ByteWriter value = new ByteWriter();
        values.forEach(each -> context.store().delete(value.clear().write(each)));
        return values.size();
    }

    private void addToWindows(Row row, WindowSpec spec) {
        long streamTime = context.clock().observe(row);
        long time = row.timeMillis();
        long advance = spec.advanceMillis();
        long last = time - time % advance;
        // A window takes the row if it starts after this: it then holds the row, and is still open.
        long after = Math.max(time, Math.max(streamTime, 0) - spec.graceMillis()) - spec.sizeMillis();
        if (last <= after) {
            skipLate(time, streamTime);
            return;
        }
        long first = last - advance <= after ? last : after < 0 ? 0 : after - after % advance + advance;
        for (long start = first; ; start += advance) {
            add(row, start);
            if (start == last) {
                return;
            }
        }
    }

    /** The sender has judged lateness already. Only one that was passed over as idle can still find a window closed. */
    private void merge(Row row) {
        long start = startOfPartial(row);
        if (window != null
                && WindowLifecycle.closeMillis(window, start) <= context.clock().nowMillis()) {
            skipLate(row.timeMillis(), context.clock().nowMillis());
            return;
        }
        Row group = group(layout.key(row, start), start);
        accumulation.merge(group, row, layout.keyWidth(), row.timeMillis());
        groups.weigh(group);
    }

    private long startOfPartial(Row row) {
        return window == null ? 0 : row.getLong(layout.keyWidth() - 2);
    }

    @Override
    public boolean wantsRowsAhead() {
        return phase == Aggregate.Phase.MERGE
                && groups.heldBytes() + context.store().cachedBytes() > CACHED_BYTES;
    }

    @Override
    public void expect(Row row) {
        groups.expect(layout.key(row, startOfPartial(row)));
    }

    @Override
    public void prefetch() {
        groups.prefetch();
    }

    private void skipLate(long timeMillis, long streamTimeMillis) {
        context.skips().skipped(SkipReason.LATE, () -> WindowLifecycle.lateness(timeMillis, streamTimeMillis));
    }

    private Row group(ByteWriter groupKey, long startMillis) {
        Row held = groups.visit(groupKey);
        if (held != null) {
            return held;
        }
        byte[] stored =
                phase == Aggregate.Phase.PARTIAL ? null : context.store().get(groupKey);
        if (stored == null && lifecycle != null) {
            lifecycle.opened(groupKey, startMillis);
        }
        return groups.add(stored);
    }

    @Override
    public void flush() {
        groups.drain(phase != Aggregate.Phase.PARTIAL, this::emit);
        rowsHeld = 0;
    }

    private void emit(ByteWriter groupKey, Row group) {
        layout.readKey(groupKey.array(), group, output);
        if (phase == Aggregate.Phase.PARTIAL) {
            next.accept(accumulation.partials(group, output, layout.keyWidth()), null);
            return;
        }
        if (counts != null) {
            counts.finish(groupKey, group);
        }
        byte[] stored = readsReplaced ? context.store().get(groupKey) : null;
        boolean empty = accumulation.isEmpty(group);
        if (empty && accumulation.isBlank(group)) {
            context.store().delete(groupKey);
        } else {
            context.store().put(groupKey, accumulation.encode(group));
        }
        if (window != null && window.emitFinal()) {
            return;
        }
        Row replaced = stored == null ? null : layout.result(groupKey.array(), stored);
        if (!empty && (hasCalls || replaced == null)) {
            next.accept(accumulation.results(group, output, layout.keyWidth()), replaced);
        } else if (empty && replaced != null) {
            delete(replaced, accumulation.timeMillis(group));
        }
    }

    private void delete(Row replaced, long timeMillis) {
        tombstone.copy(0, replaced, 0, layout.keyWidth());
        tombstone.stamp(timeMillis, true);
        next.accept(tombstone, replaced);
    }

    @Override
    public long heldBytes() {
        return groups.heldBytes();
    }
}
