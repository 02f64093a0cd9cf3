package io.millrace.runtime.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Window functions whose results can change. Every row is kept in order. When an epoch ends, the rows whose frames
 * reach a change are computed again, from just the rows that those frames reach.
 */
final class OverTable implements Operator {
    private static final int CHANGE_OVERHEAD_BYTES = 256;

    /** A row that is there, or a place where one was added or removed. */
    private record Entry(byte[] key, Row row) {}

    private final TaskContext context;
    private final boolean numbersRows;
    private final int inputWidth;
    private final Frames frames;
    private final SortedRows rows;
    private final EmittedRows emitted;
    private final Arrivals arrivals;
    private final Expiry expiry;
    private final RowCodec resultKey;
    private final Row arriving;
    private final Row state;
    private final ByteWriter scratch = new ByteWriter();
    private final TreeMap<byte[], Row> changes = new TreeMap<>(Arrays::compareUnsigned);

    /** By the key of the result. */
    private final Map<byte[], Row> removed = new TreeMap<>(Arrays::compareUnsigned);

    private long heldBytes;

    OverTable(Over node, int storeId, TaskContext context, Operator next) {
        Traits input = node.input().traits();
        Traits result = node.traits();
        List<SqlType> types = result.types();
        this.context = context;
        this.numbersRows = !input.table();
        this.inputWidth = input.schema().size();
        this.frames = new Frames(node);
        this.rows = new SortedRows(
                context.store(),
                storeId + 1,
                RowCodec.forKey(types, node.groupBy()),
                new SortOrder(types, node.orderBy()),
                types,
                SortedRows.keyFirst(result).stream()
                        .filter(column -> column < inputWidth || result.key().contains(column))
                        .toList());
        this.emitted = new EmittedRows(result, storeId, context.store(), next);
        this.arrivals = new Arrivals(context.store(), storeId + 1);
        this.expiry = new Expiry(context.store(), storeId + 1, node.ttlMillis(), this::expire);
        this.resultKey = RowCodec.forKey(types, result.key());
        this.arriving = new Row(types.size());
        this.state = new Row(frames.stateTypes().size());
    }

    @Override
    public List<Timers> timers() {
        return expiry.timers();
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (before != null) {
            arriving.copy(0, before, 0, inputWidth);
            change(arriving, -1, row.timeMillis());
        }
        if (!row.isTombstone()) {
            arriving.copy(0, row, 0, inputWidth);
            if (numbersRows) {
                context.clock().observe(row);
                arriving.setLong(arriving.width() - 1, arrivals.next());
                expiry.touch(resultKey.write(arriving, scratch.clear()), row.timeMillis());
            }
            change(arriving, 1, row.timeMillis());
        } else if (numbersRows) {
            context.skips().skipped(SkipReason.NULL_VALUE, () -> "it has no value for a window function");
        }
    }

    private void change(Row row, int weight, long timeMillis) {
        int rowStart = rows.firstPeer(row).length();
        byte[] key = rows.add(row, weight).toArray();
        Row own = rows.read(key, rowStart, new Row(row.width()));
        own.stamp(timeMillis, false);
        changes.put(key, own);
        heldBytes += CHANGE_OVERHEAD_BYTES + 3L * key.length;
        byte[] identity = resultKey.write(row, scratch.clear()).toArray();
        if (weight < 0) {
            removed.put(identity, own);
        } else {
            removed.remove(identity);
        }
    }

    private int expire(byte[] identity, long timeMillis) {
        resultKey.read(new ByteReader().reset(identity), arriving);
        change(requireNonNull(emitted.find(arriving)), -1, timeMillis);
        return 1;
    }

    @Override
    public void flush() {
        arrivals.flush();
        if (!changes.isEmpty()) {
            context.origin().clear();
        }
        removed.values().forEach(row -> emitted.delete(row, row.timeMillis()));
        removed.clear();
        while (!changes.isEmpty()) {
            computeFirstRun();
        }
        heldBytes = 0;
    }

    /** Takes the first change, and the next ones for as long as their effects touch. */
    private void computeFirstRun() {
        Entry first = new Entry(changes.firstKey(), changes.firstEntry().getValue());
        KeyRange group = rows.groupOf(first.row());
        List<Entry> affected = neighbours(group, first, -1, (row, places) -> frames.reaches(row, first.row(), -places));
        long timeMillis = 0;
        KeyRange rest = group.startingAt(first.key());
        for (byte[] reached = first.key(); !changes.headMap(reached, true).isEmpty(); ) {
            NavigableMap<byte[], Row> covered = changes.headMap(reached, true);
            Entry last = new Entry(covered.lastKey(), covered.lastEntry().getValue());
            for (Row change : covered.values()) {
                timeMillis = Math.max(timeMillis, change.timeMillis());
            }
            covered.clear();
            // The rows up to the last change are affected, and so are those after it that look back to it.
            long[] places = {0};
            for (int at = affected.size() - 1;
                    at >= 0 && isAfter(affected.get(at).key(), last);
                    at--) {
                places[0]++;
            }
            rows.scan(rest, (key, rowStart) -> {
                Row row = rows.read(key, rowStart, new Row(arriving.width()));
                return (!isAfter(key, last) || frames.reaches(row, last.row(), - ++places[0]))
                        && affected.add(new Entry(key, row));
            });
            if (!affected.isEmpty() && isAfter(affected.get(affected.size() - 1).key(), last)) {
                reached = affected.get(affected.size() - 1).key();
                rest = group.after(reached);
            }
        }
        if (!affected.isEmpty()) {
            compute(group, affected, timeMillis);
        }
    }

    private static boolean isAfter(byte[] key, Entry entry) {
        return Arrays.compareUnsigned(key, entry.key()) > 0;
    }

    private void compute(KeyRange group, List<Entry> affected, long timeMillis) {
        Entry first = affected.get(0);
        Entry last = affected.get(affected.size() - 1);
        List<Entry> all = neighbours(group, first, -1, (row, places) -> frames.reaches(first.row(), row, places));
        int place = all.size();
        all.addAll(affected);
        all.addAll(neighbours(group, last, 1, (row, places) -> frames.reaches(last.row(), row, places)));
        frames.initialize(state);
        for (Entry entry : affected) {
            frames.moveTo(
                    state,
                    entry.row(),
                    place++,
                    all.size(),
                    at -> all.get((int) at).row());
            entry.row().stamp(timeMillis, false);
            emitted.put(entry.row());
        }
    }

    /** The rows on one side of an entry, in order, as far as they are wanted. Places count from the entry. */
    private List<Entry> neighbours(KeyRange group, Entry entry, int direction, BiPredicate<Row, Long> wanted) {
        List<Entry> found = new ArrayList<>();
        rows.scan(direction < 0 ? group.backFrom(entry.key()) : group.after(entry.key()), (key, rowStart) -> {
            Row row = rows.read(key, rowStart, new Row(arriving.width()));
            return wanted.test(row, direction * (found.size() + 1L)) && found.add(new Entry(key, row));
        });
        if (direction < 0) {
            Collections.reverse(found);
        }
        return found;
    }

    @Override
    public long heldBytes() {
        return heldBytes;
    }
}
