package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowTable;
import io.millrace.runtime.wire.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY without a window, or with tumbling or hopping ones.
 *
 * <p>The groups that an epoch touches are held unboxed on the heap. So the store is read once and written once for
 * each of them, and one row is emitted, however many records arrive.
 */
final class AggregateRows implements Operator, Backlog {
    // A held group's columns after its state. They say where its rows came from.
    private static final int PARTITION = 0;
    private static final int OFFSET = 1;
    private static final int RECORDS = 2;
    private static final int HEADERS = 3;

    // Only if its state holds objects: how many rows it has taken, and what those objects took when last weighed.
    private static final int TAKEN = 4;
    private static final int WEIGHT = 5;

    /** What a group costs as a change and as an output record, which it becomes when it is flushed. */
    private static final int FLUSHED_GROUP_BYTES = 32;

    /** More partial groups than fit in the processor's cache cost more to hold than to send twice. */
    private static final int MAX_PARTIAL_GROUPS = 12_000;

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

    private final KeyTable keys = new KeyTable();
    private final RowTable groups;
    private final int extras;
    private final ByteWriter key = new ByteWriter();
    private final Row output;
    private final Row tombstone;
    /** Of the lists and strings that held groups refer to. */
    private long objectBytes;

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
        this.extras = accumulation.stateWidth();
        this.groups = new RowTable(extras + (accumulation.holdsObjects() ? WEIGHT : HEADERS) + 1);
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
        if (phase == Aggregate.Phase.PARTIAL && keys.size() >= MAX_PARTIAL_GROUPS) {
            flush();
        }
    }

    private void add(Row row, long startMillis) {
        ByteWriter groupKey = layout.key(row, startMillis);
        Row group = group(groupKey, startMillis);
        accumulation.add(group, row);
        weigh(group);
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
        long start = 0;
        if (window != null) {
            start = row.getLong(layout.keyWidth() - 2);
            if (WindowLifecycle.closeMillis(window, start) <= context.clock().nowMillis()) {
                skipLate(row.timeMillis(), context.clock().nowMillis());
                return;
            }
        }
        Row group = group(layout.key(row, start), start);
        accumulation.merge(group, row, layout.keyWidth(), row.timeMillis());
        weigh(group);
    }

    /** Only each time that its rows have doubled, since weighing a list takes as long as the list is. */
    private void weigh(Row group) {
        if (accumulation.holdsObjects()) {
            long taken = group.getLong(extras + TAKEN) + 1;
            group.setLong(extras + TAKEN, taken);
            if (Long.bitCount(taken) == 1) {
                long weight = accumulation.objectBytes(group);
                objectBytes += weight - group.getLong(extras + WEIGHT);
                group.setLong(extras + WEIGHT, weight);
            }
        }
    }

    private void skipLate(long timeMillis, long streamTimeMillis) {
        context.skips().skipped(SkipReason.LATE, () -> WindowLifecycle.lateness(timeMillis, streamTimeMillis));
    }

    private Row group(ByteWriter groupKey, long startMillis) {
        Origin origin = context.origin();
        int held = keys.size();
        int number = keys.intern(groupKey);
        Row group;
        if (number < held) {
            group = groups.at(number);
            group.setLong(extras + RECORDS, group.getLong(extras + RECORDS) + origin.records);
        } else {
            byte[] stored =
                    phase == Aggregate.Phase.PARTIAL ? null : context.store().get(groupKey);
            if (stored == null && lifecycle != null) {
                lifecycle.opened(groupKey, startMillis);
            }
            group = accumulation.load(stored, groups.add());
            if (accumulation.holdsObjects()) {
                group.setLong(extras + TAKEN, 0);
                group.setLong(extras + WEIGHT, stored == null ? 0 : stored.length);
                objectBytes += group.getLong(extras + WEIGHT);
            }
            group.setObject(extras + PARTITION, origin.partition);
            group.setLong(extras + OFFSET, origin.offset);
            group.setLong(extras + RECORDS, origin.records);
        }
        if (origin.headers.isEmpty()) {
            group.setNull(extras + HEADERS);
        } else {
            group.setObject(extras + HEADERS, origin.headers);
        }
        return group;
    }

    @Override
    public void flush() {
        int count = keys.size();
        for (int number = 0; number < count; number++) {
            emit(keys.copyTo(number, key.clear()), groups.at(number));
        }
        if (count > 0) {
            keys.clear();
            groups.clear();
            objectBytes = 0;
        }
    }

    private void emit(ByteWriter groupKey, Row group) {
        recallOrigin(group);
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

    @SuppressWarnings("unchecked") // Only group() sets that column.
    private void recallOrigin(Row group) {
        Origin origin = context.origin();
        origin.partition = (Origin.Partition) group.getObject(extras + PARTITION);
        origin.offset = group.getLong(extras + OFFSET);
        origin.records = group.getLong(extras + RECORDS);
        origin.headers = group.isNull(extras + HEADERS) ? List.of() : (List<Header>) group.getObject(extras + HEADERS);
    }

    @Override
    public long heldBytes() {
        return 2 * objectBytes + keys.sizeBytes() + groups.sizeBytes() + (long) keys.size() * FLUSHED_GROUP_BYTES;
    }
}
