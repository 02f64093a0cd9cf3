package io.millrace.runtime.operator;

import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.List;
import java.util.stream.Stream;

/**
 * All rows of each group, in order. A row has a signed count, so a removal may overtake its addition.
 *
 * <pre>store id | 02 | group | sort key | the row, its identity first  ->  count | where the row starts</pre>
 */
final class SortedRows {
    private static final int LANE = 2;

    interface Visitor {
        /** The row lies in the key from {@code rowStart}. Returns whether to go on. */
        boolean visit(byte[] key, int rowStart);
    }

    private final Store store;
    private final int storeId;
    private final RowCodec group;
    private final SortOrder order;
    private final RowCodec columns;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();

    /** {@code stored} lists the columns to keep, in the order in which they break ties. */
    SortedRows(Store store, int storeId, RowCodec group, SortOrder order, List<SqlType> types, List<Integer> stored) {
        this.store = store;
        this.storeId = storeId;
        this.group = group;
        this.order = order;
        this.columns = RowCodec.forKey(types, stored);
    }

    /** All of a table's columns, those of its key first. */
    static List<Integer> keyFirst(Traits table) {
        return Stream.concat(
                        table.key().stream(), RowCodec.leading(table.schema().size()).stream())
                .distinct()
                .toList();
    }

    /** Returns the row's key, which is valid until the next call. */
    ByteWriter add(Row row, int weight) {
        int rowStart = firstPeer(row).length();
        byte[] stored = store.get(columns.write(row, key));
        long count = weight + (stored == null ? 0 : in.reset(stored).readSigned());
        if (count == 0) {
            store.delete(key);
        } else {
            store.put(
                    key,
                    value.clear().writeSigned(count).writeUnsigned(rowStart).toArray());
        }
        return key;
    }

    /** What the keys of a row and its peers start with; valid until the next call. */
    ByteWriter firstPeer(Row row) {
        return order.write(row, prefix(row));
    }

    KeyRange groupOf(Row row) {
        return KeyRange.prefixedBy(prefix(row));
    }

    private ByteWriter prefix(Row row) {
        return group.write(row, key.clear().writeByte(storeId).writeByte(LANE));
    }

    /** Visits each row as often as it is there. */
    void scan(KeyRange range, Visitor visitor) {
        store.scan(range, (found, counted) -> {
            long count = in.reset(counted).readSigned();
            int rowStart = in.readCount();
            boolean more = true;
            for (long copy = 0; more && copy < count; copy++) {
                more = visitor.visit(found, rowStart);
            }
            return more;
        });
    }

    Row read(byte[] found, int rowStart, Row into) {
        columns.read(in.reset(found, rowStart, found.length - rowStart), into);
        return into;
    }
}
