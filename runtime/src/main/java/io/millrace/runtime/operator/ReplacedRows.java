package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import org.jspecify.annotations.Nullable;

/**
 * What a joined table held before those changes that ran ahead of a repartitioned stream. The stream's senders are
 * interleaved in any order, so once a fast one has moved the table on, a slow one's rows still need the old versions.
 * Each is kept until the slowest sender has passed it.
 *
 * <pre>
 * the table's key | time of the change  ->  the value it replaced; empty if there was none
 * the table's store id                  ->  the time of the latest such change
 * </pre>
 */
final class ReplacedRows {
    private static final byte[] ABSENT = {};

    private final Store store;
    private final Timers timers;
    private final ByteWriter latestKey;
    private final ByteWriter scratch = new ByteWriter();
    private long latestMillis;

    ReplacedRows(Store store, int storeId) {
        this.store = store;
        this.timers = new Timers(store, storeId + 1, this::forget);
        this.latestKey = new ByteWriter().writeByte(storeId);
        byte[] latest = store.get(latestKey);
        this.latestMillis = latest == null ? EventClock.UNSET : Bytes.getLong(latest, 0);
    }

    Timers timers() {
        return timers;
    }

    /**
     * To be called before the key is changed.
     *
     * @param inOrder whether all changes come from one partition, so that one with an earlier timestamp takes effect with
     *     its predecessor
     */
    void keep(ByteWriter key, long changeMillis, boolean inOrder) {
        if (changeMillis > latestMillis) {
            latestMillis = changeMillis;
            store.put(latestKey, scratch.clear().writeLong(latestMillis).toArray());
        }
        byte[] replaced = store.get(key);
        long effectiveMillis = inOrder ? latestMillis : changeMillis;
        if (store.get(version(key, effectiveMillis)) == null) {
            store.put(scratch, replaced == null ? ABSENT : replaced);
            timers.set(effectiveMillis, key);
        }
    }

    /** The key's value when the stream stood at a time. */
    byte @Nullable [] valueAt(ByteWriter key, long streamTimeMillis) {
        if (streamTimeMillis >= latestMillis) {
            return store.get(key);
        }
        byte[] later = store.firstKey(
                KeyRange.prefixedBy(key).after(version(key, streamTimeMillis).toArray()));
        byte[] value = store.get(later == null ? key : scratch.clear().write(later));
        return value == null || value.length == 0 ? null : value;
    }

    private int forget(long timeMillis, ByteReader key) {
        store.delete(
                RowCodec.writeLong(timeMillis, scratch.clear().write(key.array(), key.position(), key.remaining())));
        // Any versions that are left have the same time, and are no longer needed either.
        if (timeMillis == latestMillis) {
            latestMillis = EventClock.UNSET;
            store.delete(latestKey);
        }
        return 1;
    }

    private ByteWriter version(ByteWriter key, long timeMillis) {
        return RowCodec.writeLong(timeMillis, scratch.clear().write(key));
    }
}
