package io.millrace.runtime.operator;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Clustering;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One side of a join on any keys: a table's rows, each with the number of its matches if the join pads those with none.
 *
 * <pre>store id | side | join key | the rest of the table's key  ->  matches | event time | other columns</pre>
 */
final class MatchedRows {
    private static final int PREFIX_BYTES = 2;

    final boolean isLeft;
    /** Whether a row without a match is padded. */
    final boolean kept;

    final RowCodec joinKey;
    final RowCodec allColumns;
    /** What {@link #read} read last. */
    final Row row;

    long matches;

    private final Store store;
    private final int storeId;
    private final RowCodec keyCodec;
    private final RowCodec valueCodec;
    private final Clustering byJoinKey;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();

    MatchedRows(Join node, boolean isLeft, Store store, int storeId) {
        Traits traits = (isLeft ? node.left() : node.right()).traits();
        List<Integer> joined = isLeft ? node.leftKey() : node.rightKey();
        List<Integer> keys =
                Stream.concat(joined.stream(), traits.key().stream()).distinct().toList();
        List<Integer> all = RowCodec.leading(traits.schema().size());
        this.isLeft = isLeft;
        this.kept = isLeft ? node.kind().keepsLeft() : node.kind().keepsRight();
        this.joinKey = RowCodec.forKey(traits.types(), joined);
        this.allColumns = RowCodec.forValue(traits.types(), all);
        this.row = new Row(all.size());
        this.store = store;
        this.storeId = storeId;
        this.keyCodec = RowCodec.forKey(traits.types(), keys);
        this.valueCodec = RowCodec.forValue(
                traits.types(),
                all.stream().filter(column -> !keys.contains(column)).toList());
        this.byJoinKey = store.declare(new Clustering(prefix(), joinKey, row.width()));
    }

    /** Reads the stored row that a change replaces; null if there is none. */
    @Nullable
    Row replacedBy(Row change) {
        byte[] stored = store.get(keyCodec.write(change, prefix()));
        return stored == null ? null : read(key.array(), key.length(), stored);
    }

    /** Whether two rows with one key have the same values. */
    boolean same(Row first, Row second) {
        return valueCodec.same(first, second, value);
    }

    boolean sameJoinKey(Row first, Row second) {
        return joinKey.same(first, second, value);
    }

    /** Stores the row, or deletes its key. */
    void update(Row change, long matchCount) {
        keyCodec.write(change, prefix());
        if (change.isTombstone()) {
            store.delete(key);
        } else {
            value.clear().writeUnsigned(kept ? matchCount : 0).writeSigned(change.timeMillis());
            store.put(key, valueCodec.write(change, value).toArray());
        }
    }

    /** Up to {@code limit} entries with the join key of the other side's row, after the one with {@code lastKey} if that is not empty. */
    List<Map.Entry<byte[], byte[]>> candidates(MatchedRows other, Row probe, byte[] lastKey, int limit) {
        KeyRange all = KeyRange.prefixedBy(other.joinKey.write(probe, prefix()));
        List<Map.Entry<byte[], byte[]>> found = new ArrayList<>();
        store.scanCluster(
                byJoinKey,
                lastKey.length == 0 ? all : all.after(lastKey),
                (storedKey, stored) -> found.add(Map.entry(storedKey, stored)) && found.size() < limit);
        return found;
    }

    Row read(byte[] storedKey, int keyLength, byte[] stored) {
        keyCodec.read(in.reset(storedKey, PREFIX_BYTES, keyLength - PREFIX_BYTES), row);
        matches = in.reset(stored).readUnsigned();
        row.stamp(in.readSigned(), false);
        valueCodec.read(in, row);
        return row;
    }

    private ByteWriter prefix() {
        return key.clear().writeByte(storeId).writeByte(isLeft ? 0 : 1);
    }
}
