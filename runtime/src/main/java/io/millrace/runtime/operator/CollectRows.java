package io.millrace.runtime.operator;

import io.millrace.planner.plan.Collect;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds rows, packed, until its input has ended. Under a limit it keeps only those that may yet be among the first.
 * Rows that tie in the order come by their bytes, so that the pages of one result neither overlap nor leave gaps.
 */
public final class CollectRows implements Operator {
    private static final int OVERHEAD_BYTES = 56;
    private static final int FEWEST_TO_TRIM = 64;

    /** A sort key, and from {@code start} on the row. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared as a record.
    private record Entry(byte[] bytes, int start) {}

    private final Collect node;
    private final boolean ordered;
    private final SortOrder order;
    private final RowCodec codec;
    private final Operator next;
    private final ByteWriter out = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final Row output;
    private List<Entry> entries = new ArrayList<>();
    private @Nullable Entry cutoff;
    private long heldBytes;
    private long given = -1;

    public CollectRows(Collect node, Operator next) {
        List<SqlType> types = node.traits().types();
        this.node = node;
        this.ordered = !node.orderBy().isEmpty();
        this.order = new SortOrder(types, node.orderBy());
        this.codec = RowCodec.forValue(types, RowCodec.leading(types.size()));
        this.next = next;
        this.output = new Row(types.size());
    }

    /** Whether no further row can change what it gives. */
    public boolean isSatisfied() {
        return node.limit() == 0 || (!ordered && entries.size() >= node.reach());
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone() || isSatisfied()) {
            return;
        }
        int start = order.write(row, out.clear()).length();
        if (cutoff != null && Arrays.compareUnsigned(out.array(), 0, start, cutoff.bytes(), 0, cutoff.start()) > 0) {
            return;
        }
        entries.add(new Entry(codec.write(row, out).toArray(), start));
        heldBytes += OVERHEAD_BYTES + out.length();
        if (ordered && entries.size() >= FEWEST_TO_TRIM && entries.size() / 2 >= node.reach()) {
            sortAndTrim();
            cutoff = entries.get(entries.size() - 1);
        }
    }

    private void sortAndTrim() {
        if (ordered) {
            entries.sort((one, other) -> Arrays.compareUnsigned(one.bytes(), other.bytes()));
        }
        while (entries.size() > node.reach()) {
            heldBytes -= OVERHEAD_BYTES + entries.remove(entries.size() - 1).bytes().length;
        }
    }

    /** Passes on the next row, once the input has ended. Returns false if none is left, and is then as new. */
    public boolean giveNext() {
        if (given < 0) {
            sortAndTrim();
            given = node.offset();
        }
        if (given >= entries.size()) {
            entries = new ArrayList<>();
            cutoff = null;
            heldBytes = 0;
            given = -1;
            return false;
        }
        Entry entry = entries.get((int) given++);
        codec.read(in.reset(entry.bytes(), entry.start(), entry.bytes().length - entry.start()), output);
        next.accept(output, null);
        return true;
    }

    @Override
    public void flush() {
        for (boolean more = true; more; ) {
            more = giveNext();
        }
    }

    @Override
    public long heldBytes() {
        return heldBytes;
    }
}
