package io.millrace.runtime.operator;

import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.Within;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.Clustering;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;

/**
 * The rows of one side of a join of streams that can still be matched. A timer removes each.
 *
 * <pre>store id | side | join key | event time | sequence number  ->  other columns</pre>
 */
final class RecentRows {
    /** A stored row. */
    record Entry(byte[] key, byte[] value) {}

    private static final int PREFIX_BYTES = 2;

    private final Store store;
    private final int storeId;
    private final int side;
    private final long retentionMillis;
    private final RowCodec keyCodec;
    private final RowCodec valueCodec;
    private final Clustering byJoinKey;
    private final Timers expiry;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final Row row;

    RecentRows(Traits stream, List<Integer> joinKey, long retentionMillis, Store store, int storeId, int side) {
        List<Integer> others = new ArrayList<>(RowCodec.leading(stream.schema().size()));
        others.removeAll(joinKey);
        this.store = store;
        this.storeId = storeId;
        this.side = side;
        this.retentionMillis = retentionMillis;
        this.keyCodec = RowCodec.forKey(stream.types(), joinKey);
        this.valueCodec = RowCodec.forValue(stream.types(), others);
        this.row = new Row(stream.schema().size());
        this.byJoinKey = store.declare(new Clustering(key.writeByte(storeId).writeByte(side), keyCodec, row.width()));
        this.expiry = new Timers(store, storeId + 1, side, (timeMillis, payload) -> {
            store.delete(key.clear().write(payload.array(), payload.position(), payload.remaining()));
            return 1;
        });
    }

    /** The side whose row has this key. */
    static int sideOf(byte[] storedKey) {
        return storedKey[1];
    }

    RowCodec keyCodec() {
        return keyCodec;
    }

    Timers expiry() {
        return expiry;
    }

    /** The earliest time of a row that has not expired by a clock. */
    long oldestMillis(long clockMillis) {
        return clockMillis - retentionMillis + 1;
    }

    /** Stores a row, and returns its key, which is valid until the next call. */
    ByteWriter add(Row added, long sequence) {
        RowCodec.writeLong(sequence, keyAt(keyCodec, added, added.timeMillis()));
        store.put(key, valueCodec.write(added, value.clear()).toArray());
        if (retentionMillis < Within.FOR_EVER) {
            expiry.set(EventClock.plus(added.timeMillis(), retentionMillis), key);
        }
        return key;
    }

    /** The rows with the key that {@code probeKey} picks, between two times, both inclusive. Oldest first. */
    List<Entry> between(RowCodec probeKey, Row probe, long fromMillis, long toMillis) {
        byte[] from = keyAt(probeKey, probe, fromMillis).toArray();
        List<Entry> found = new ArrayList<>();
        store.scanCluster(
                byJoinKey,
                KeyRange.prefixedBy(keyAt(probeKey, probe, toMillis)).startingAt(from),
                (storedKey, storedValue) -> found.add(new Entry(storedKey, storedValue)));
        return found;
    }

    /** Valid until the next call. */
    Row read(Entry entry) {
        keyCodec.read(in.reset(entry.key(), PREFIX_BYTES, entry.key().length - PREFIX_BYTES), row);
        row.stamp(RowCodec.readLong(in), false);
        valueCodec.read(in.reset(entry.value()), row);
        return row;
    }

    private ByteWriter keyAt(RowCodec codec, Row source, long timeMillis) {
        return RowCodec.writeLong(
                timeMillis, codec.write(source, key.clear().writeByte(storeId).writeByte(side)));
    }
}
