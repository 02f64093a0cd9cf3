package io.millrace.runtime.operator;

import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY without a window, or with tumbling or hopping ones.
 *
 * <p>The groups that an epoch touches are held unboxed on the heap. So the store is read once and written once for
 * each of them, and one row is emitted, however many records arrive.
 */
final class AggregateRows implements Operator {
    // A held group's columns after its state. They say where its rows came from.
    private static final int PARTITION = 0;
    private static final int OFFSET = 1;
    private static final int RECORDS = 2;
    private static final int HEADERS = 3;

    /** What a group costs as a change and as an output record, which it becomes when it is flushed. */
    private static final int FLUSHED_GROUP_BYTES = 32;

    /** More partial groups than fit in the processor's cache cost more to hold than to send twice. */
    private static final int MAX_PARTIAL_GROUPS = 12_000;

    private final Aggregate.Phase phase;
    private final @Nullable WindowSpec window;
    private final boolean dropsNullKeys;
    private final boolean overTable;
    private final boolean passesBefore;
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
    /** Stands for the lists and strings that held groups refer to. */
    private long loadedBytes;

    AggregateRows(Aggregate node, int storeId, boolean passesBefore, TaskContext context, Operator next) {
        this.phase = node.phase();
        this.window = node.window();
        this.dropsNullKeys = node.dropsNullKeys();
        this.overTable = node.input().traits().table();
        this.passesBefore = passesBefore;
        this.context = context;
        this.layout = new GroupLayout(node, storeId);
        this.accumulation = layout.accumulation();
        this.lifecycle = window == null || phase == Aggregate.Phase.PARTIAL
                ? null
                : new WindowLifecycle(window, layout, storeId + 1, context.store(), next);
        this.next = next;
        this.extras = accumulation.stateWidth();
        this.groups = new RowTable(extras + HEADERS + 1);
        this.output = new Row(node.traits().schema().size());
    }

    List<Timers> timers() {
        return lifecycle == null ? List.of() : List.of(lifecycle.timers());
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (before != null && !(dropsNullKeys && layout.hasNullKey(before))) {
            accumulation.retract(group(before, 0), before, row.timeMillis());
        }
        if (row.isTombstone()) {
            if (!overTable) {
                context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value to aggregate");
            }
        } else if (dropsNullKeys && layout.hasNullKey(row)) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "a GROUP BY value is NULL");
        } else if (phase == Aggregate.Phase.MERGE) {
            merge(row);
        } else if (window == null) {
            accumulation.add(group(row, 0), row);
        } else {
            addToWindows(row, window);
        }
        if (phase == Aggregate.Phase.PARTIAL && keys.size() >= MAX_PARTIAL_GROUPS) {
            flush();
        }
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
            accumulation.add(group(row, start), row);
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
        accumulation.merge(group(row, start), row, layout.keyWidth(), row.timeMillis());
    }

    private void skipLate(long timeMillis, long streamTimeMillis) {
        context.skips().skipped(SkipReason.LATE, () -> WindowLifecycle.lateness(timeMillis, streamTimeMillis));
    }

    private Row group(Row row, long startMillis) {
        Origin origin = context.origin();
        ByteWriter groupKey = layout.key(row, startMillis);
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
            loadedBytes += stored == null ? 0 : stored.length;
            group = accumulation.load(stored, groups.add());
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
            loadedBytes = 0;
        }
    }

    private void emit(ByteWriter groupKey, Row group) {
        recallOrigin(group);
        layout.readKey(groupKey.array(), group, output);
        if (phase == Aggregate.Phase.PARTIAL) {
            next.accept(accumulation.partials(group, output, layout.keyWidth()), null);
            return;
        }
        byte[] replaced = passesBefore ? context.store().get(groupKey) : null;
        context.store().put(groupKey, accumulation.encode(group));
        if (window == null || !window.emitFinal()) {
            next.accept(
                    accumulation.results(group, output, layout.keyWidth()),
                    replaced == null ? null : layout.result(groupKey.array(), replaced));
        }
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
        return 2 * loadedBytes + keys.sizeBytes() + groups.sizeBytes() + (long) keys.size() * FLUSHED_GROUP_BYTES;
    }
}
