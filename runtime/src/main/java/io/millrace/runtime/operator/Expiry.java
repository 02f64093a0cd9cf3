package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.Store;
import java.util.List;

/**
 * A time to live: tells an operator when a key has not been touched for that long, in event time. A key keeps the
 * timer that it started with, which moves itself on, so a touch writes one entry.
 *
 * <pre>
 * store id | 03 | key  ->  when it lapses
 * store id | 04 | ...      timers
 * </pre>
 */
final class Expiry {
    private static final int LAPSES = 3;
    private static final int TIMERS = 4;

    interface Handler {
        /** Returns how many rows it touched. */
        int expire(byte[] key, long timeMillis);
    }

    private final Store store;
    private final int storeId;
    private final long ttlMillis;
    private final Handler handler;
    private final Timers timers;
    private final ByteWriter entry = new ByteWriter();
    private final ByteWriter scratch = new ByteWriter();
    private final ByteReader in = new ByteReader();

    /** With a time to live of 0 it does nothing. */
    Expiry(Store store, int storeId, long ttlMillis, Handler handler) {
        this.store = store;
        this.storeId = storeId;
        this.ttlMillis = ttlMillis;
        this.handler = handler;
        this.timers = new Timers(store, storeId, TIMERS, this::onTimer);
    }

    List<Timers> timers() {
        return ttlMillis == 0 ? List.of() : List.of(timers);
    }

    void touch(ByteWriter key, long timeMillis) {
        if (ttlMillis == 0) {
            return;
        }
        long had = lapseMillis(key);
        long lapse = EventClock.plus(timeMillis, ttlMillis);
        if (lapse > had) {
            store.put(entry, scratch.clear().writeSigned(lapse).toArray());
        }
        if (had == EventClock.UNSET) {
            timers.set(lapse, key);
        }
    }

    /** Timers fire only between epochs. Asking this about each row makes the result the same wherever those end. */
    boolean hasLapsed(ByteWriter key, long timeMillis) {
        long lapse = ttlMillis == 0 ? EventClock.UNSET : lapseMillis(key);
        return lapse != EventClock.UNSET && lapse <= timeMillis;
    }

    private long lapseMillis(ByteWriter key) {
        byte[] stored =
                store.get(entry.clear().writeByte(storeId).writeByte(LAPSES).write(key));
        return stored == null ? EventClock.UNSET : in.reset(stored).readSigned();
    }

    private int onTimer(long timeMillis, ByteReader payload) {
        ByteWriter key = scratch.clear().write(payload.array(), payload.position(), payload.remaining());
        long lapse = lapseMillis(key);
        if (lapse > timeMillis) {
            timers.set(lapse, key);
            return 1;
        }
        store.delete(entry);
        return handler.expire(key.toArray(), timeMillis);
    }
}
