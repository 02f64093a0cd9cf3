package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries behind a processor's states, for the key in hand. Writes can be undone until the call ends. An entry with
 * a time to live is unseen from the time it lapses, and removed by a timer.
 *
 * <pre>store id | 02 | key | state's name | ...  ->  when it lapses, counted back from the end of time | content</pre>
 */
final class ProcessorStore {
    /** Starts the payload of an entry's timer, which is its key without the store id. */
    static final int LANE = 2;

    private static final long NEVER = Long.MAX_VALUE;

    private final Store store;
    private final int storeId;
    private final Timers timers;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private final ByteWriter undoKeys = new ByteWriter();
    private final List<byte @Nullable []> undoValues = new ArrayList<>();
    private @Nullable ByteWriter group;
    private long nowMillis;

    ProcessorStore(Store store, int storeId, Timers timers) {
        this.store = store;
        this.storeId = storeId;
        this.timers = timers;
    }

    void begin(ByteWriter group, long nowMillis) {
        this.group = group;
        this.nowMillis = nowMillis;
    }

    void end(boolean keep) {
        if (!keep) {
            List<byte[]> keys = new ArrayList<>();
            for (in.reset(undoKeys.array(), 0, undoKeys.length()); in.remaining() > 0; ) {
                keys.add(in.readSized());
            }
            for (int at = keys.size() - 1; at >= 0; at--) {
                write(key.clear().write(keys.get(at)), undoValues.get(at));
            }
        }
        undoKeys.clear();
        undoValues.clear();
        group = null;
    }

    /** The start of a state's keys, in a writer that is reused. */
    ByteWriter key(byte[] name) {
        if (group == null) {
            throw new IllegalStateException("a state can be used only during process or onTimer");
        }
        return key.clear().writeByte(storeId).writeByte(LANE).write(group).writeSized(name);
    }

    /** The content, in a reader that is reused. */
    @Nullable
    ByteReader get(ByteWriter entry) {
        byte[] stored = store.get(entry);
        return stored != null && lapseMillis(stored) > nowMillis ? in : null;
    }

    /** Where the content for {@link #put} is written. A time to live of 0 is none. */
    ByteWriter content(long ttlMillis) {
        return value.clear().writeUnsigned(NEVER - lapseAfter(ttlMillis));
    }

    private long lapseAfter(long ttlMillis) {
        return ttlMillis == 0 ? NEVER : EventClock.plus(nowMillis, ttlMillis);
    }

    /**
     * Counts from 0 in an entry that outlives all that it has numbered. The latest need not be the last to lapse: rows
     * of different source partitions bring different times, and a replacement may shorten the time to live.
     */
    long nextNumber(ByteWriter entry, long ttlMillis) {
        byte[] stored = store.get(entry);
        long lapse = Math.max(lapseAfter(ttlMillis), stored == null ? 0 : lapseMillis(stored));
        long number = stored == null ? 0 : in.readUnsigned();
        put(entry, value.clear().writeUnsigned(NEVER - lapse).writeUnsigned(number + 1));
        return number;
    }

    void put(ByteWriter entry, ByteWriter content) {
        byte[] stored = content.toArray();
        byte[] old = replace(entry, stored);
        long lapse = lapseMillis(stored);
        if (lapse != NEVER && (old == null || lapseMillis(old) > lapse)) {
            timers.set(lapse, value.clear().write(entry.array(), 1, entry.length() - 1));
        }
    }

    void delete(ByteWriter entry) {
        if (store.get(entry) != null) {
            replace(entry, null);
        }
    }

    /** Gives each entry's key after the prefix, and its content. */
    void scan(ByteWriter prefix, BiConsumer<ByteReader, ByteReader> visitor) {
        int length = prefix.length();
        ByteReader rest = new ByteReader();
        store.scan(KeyRange.prefixedBy(prefix), (entry, stored) -> {
            if (lapseMillis(stored) > nowMillis) {
                visitor.accept(rest.reset(entry, length, entry.length - length), in);
            }
            return true;
        });
    }

    void clear(ByteWriter prefix) {
        for (byte[] entry : store.keys(KeyRange.prefixedBy(prefix), Integer.MAX_VALUE)) {
            replace(key.clear().write(entry), null);
        }
    }

    /** An entry that was written again since its timer was set moves the timer on. */
    void onTimer(long timeMillis, ByteWriter payload) {
        byte[] stored = store.get(key.clear().writeByte(storeId).write(payload));
        long lapse = stored == null ? NEVER : lapseMillis(stored);
        if (lapse <= timeMillis) {
            store.delete(key);
        } else if (lapse != NEVER) {
            timers.set(lapse, payload);
        }
    }

    private byte @Nullable [] replace(ByteWriter entry, byte @Nullable [] stored) {
        byte[] old = store.get(entry);
        undoKeys.writeUnsigned(entry.length()).write(entry);
        undoValues.add(old);
        write(entry, stored);
        return old;
    }

    private void write(ByteWriter entry, byte @Nullable [] stored) {
        if (stored == null) {
            store.delete(entry);
        } else {
            store.put(entry, stored);
        }
    }

    /** Leaves the reader at the content. */
    private long lapseMillis(byte[] stored) {
        return NEVER - in.reset(stored).readUnsigned();
    }
}
