package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every version of a table's rows, by event time, for FOR SYSTEM_TIME AS OF. A version is forgotten once the stream has
 * passed its successor by the length of the history. Of two versions with one time, the later stands.
 *
 * <pre>the table's key | time  ->  the row, as in {@link TableRows}; empty for a delete</pre>
 */
final class TableVersions {
    private static final byte[] DELETED = {};

    private final Store store;
    private final TableRows table;
    private final long historyMillis;
    private final Timers timers;
    private final ByteWriter scratch = new ByteWriter();
    private byte @Nullable [] found;

    TableVersions(Store store, TableRows table, int storeId, long historyMillis) {
        this.store = store;
        this.table = table;
        this.historyMillis = historyMillis;
        this.timers = new Timers(store, storeId + 1, this::forgetEarlier);
    }

    Timers timers() {
        return timers;
    }

    void add(Row change) {
        byte[] value = change.isTombstone() ? DELETED : table.value(change);
        ByteWriter key = table.key(change);
        store.put(version(key, change.timeMillis()), value);
        timers.set(EventClock.plus(change.timeMillis(), historyMillis), key);
    }

    /** Whether the version that held at a time may be gone. */
    boolean hasForgotten(long timeMillis, long streamTimeMillis) {
        return timeMillis < streamTimeMillis - historyMillis;
    }

    byte @Nullable [] valueAt(ByteWriter key, long timeMillis) {
        found = null;
        store.scan(
                KeyRange.prefixedBy(key)
                        .backFrom(version(key, EventClock.plus(timeMillis, 1)).toArray()),
                (version, value) -> {
                    found = value.length == 0 ? null : value;
                    return false;
                });
        return found;
    }

    private int forgetEarlier(long dueMillis, ByteReader payload) {
        ByteWriter key = new ByteWriter().write(payload.array(), payload.position(), payload.remaining());
        byte[] value = store.get(version(key, dueMillis - historyMillis));
        KeyRange earlier = new KeyRange(key.toArray(), scratch.toArray());
        if (value != null && value.length == 0) {
            store.delete(scratch);
        }
        List<byte[]> versions = store.keys(earlier, Integer.MAX_VALUE);
        versions.forEach(version -> store.delete(scratch.clear().write(version)));
        return versions.size();
    }

    private ByteWriter version(ByteWriter key, long timeMillis) {
        return RowCodec.writeLong(timeMillis, scratch.clear().write(key));
    }
}
