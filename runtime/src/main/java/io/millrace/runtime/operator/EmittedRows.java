package io.millrace.runtime.operator;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Store;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table that an operator has produced so far, which pull queries read. Only what differs from it is passed on. */
final class EmittedRows {
    private final TableRows rows;
    private final RowCodec codec;
    private final List<Integer> key;
    private final Store store;
    private final Operator next;
    private final Row tombstone;
    private final ByteWriter was = new ByteWriter();
    private final ByteWriter is = new ByteWriter();

    EmittedRows(Traits table, int storeId, Store store, Operator next) {
        this.rows = new TableRows(table, storeId);
        this.codec =
                RowCodec.forKey(table.types(), RowCodec.leading(table.schema().size()));
        this.key = table.key();
        this.store = store;
        this.next = next;
        this.tombstone = new Row(table.schema().size());
    }

    /** The row with the key of this one, valid until the next call. */
    @Nullable
    Row find(Row keyed) {
        return rows.replacedBy(store, keyed);
    }

    void put(Row row) {
        Row before = find(row);
        if (before != null) {
            codec.write(before, was.clear());
            codec.write(row, is.clear());
            if (Arrays.equals(was.array(), 0, was.length(), is.array(), 0, is.length())) {
                return;
            }
        }
        rows.update(store, row);
        next.accept(row, before);
    }

    /** Returns whether there was a row with the key of this one. */
    boolean delete(Row keyed, long timeMillis) {
        for (int column : key) {
            tombstone.copy(column, keyed, column);
        }
        tombstone.stamp(timeMillis, true);
        Row before = find(tombstone);
        if (before != null) {
            rows.update(store, tombstone);
            next.accept(tombstone, before);
        }
        return before != null;
    }
}
