package io.millrace.runtime.operator;

import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import io.millrace.runtime.state.StoreView;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a table that is stored row by row.
 *
 * <pre>store id | key columns  ->  event time | other columns</pre>
 */
final class TableRows implements StoredTable {
    private final int storeId;
    private final List<SqlType> keyTypes;
    private final RowCodec keyCodec;
    private final RowCodec valueCodec;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final Row row;

    TableRows(Traits table, int storeId) {
        List<SqlType> types = table.types();
        List<Integer> others = new ArrayList<>(RowCodec.leading(types.size()));
        others.removeAll(table.key());
        this.storeId = storeId;
        this.keyTypes = table.key().stream().map(types::get).toList();
        this.keyCodec = RowCodec.forKey(types, table.key());
        this.valueCodec = RowCodec.forValue(types, others);
        this.row = new Row(types.size());
    }

    /** Stores the row, or deletes its key. */
    void update(Store store, Row change) {
        key(keyCodec, change);
        if (change.isTombstone()) {
            store.delete(key);
        } else {
            store.put(key, value(change));
        }
    }

    byte[] value(Row row) {
        return valueCodec
                .write(row, value.clear().writeSigned(row.timeMillis()))
                .toArray();
    }

    /** The stored row that a change would replace, valid until the next call. */
    @Nullable
    Row replacedBy(Store store, Row change) {
        byte[] stored = store.get(key(keyCodec, change));
        return stored == null ? null : read(key.array(), stored, EventClock.UNSET);
    }

    /** Like {@link #replacedBy}, for a key that {@code probeKey} picks from a row of another shape. */
    @Nullable
    Row find(Store store, RowCodec probeKey, Row probe) {
        byte[] stored = store.get(key(probeKey, probe));
        return stored == null ? null : read(key.array(), stored, EventClock.UNSET);
    }

    /** Valid until the next call, as is that of the method below. */
    ByteWriter key(Row change) {
        return key(keyCodec, change);
    }

    ByteWriter key(RowCodec codec, Row source) {
        return codec.write(source, key.clear().writeByte(storeId));
    }

    @Override
    public List<KeyRange> ranges(StoreView state, @Nullable Row wanted, long minWindowStart, long maxWindowStart) {
        if (wanted == null) {
            return List.of(KeyRange.prefixedBy(key.clear().writeByte(storeId)));
        }
        key(RowCodec.forKey(keyTypes, RowCodec.leading(wanted.width())), wanted);
        return List.of(wanted.width() == keyTypes.size() ? KeyRange.only(key) : KeyRange.prefixedBy(key));
    }

    @Override
    public Row read(byte[] storedKey, byte[] storedValue, long clockMillis) {
        keyCodec.read(in.reset(storedKey, 1, storedKey.length - 1), row);
        row.stamp(in.reset(storedValue).readSigned(), false);
        valueCodec.read(in, row);
        return row;
    }
}
