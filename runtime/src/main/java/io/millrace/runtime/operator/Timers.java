package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.List;

/**
 * An operator's durable timers, which fire in time order by whichever clock is passed to {@link #fire}.
 *
 * <pre>store id | time | payload  ->  nothing</pre>
 */
final class Timers {
    private static final byte[] NOTHING = {};
    private static final int BATCH = 256;

    interface Handler {
        /** Returns how many rows it touched. It may set timers, but none earlier than its own. */
        int onTimer(long timeMillis, ByteReader payload);
    }

    private final Store store;
    private final int storeId;
    private final Handler handler;
    private final ByteWriter key = new ByteWriter();
    /** No timer is earlier. Seeking from here passes over the deleted ones. */
    private long earliestMillis;

    Timers(Store store, int storeId, Handler handler) {
        this.store = store;
        this.storeId = storeId;
        this.handler = handler;
    }

    /** Setting the same timer again changes nothing. */
    void set(long timeMillis, ByteWriter payload) {
        if (store.get(keyAt(timeMillis).write(payload)) == null) {
            store.put(key, NOTHING);
            earliestMillis = Math.min(earliestMillis, timeMillis);
        }
    }

    void cancel(long timeMillis, ByteWriter payload) {
        store.delete(keyAt(timeMillis).write(payload));
    }

    boolean mayBeDue(long nowMillis) {
        return earliestMillis <= nowMillis && earliestMillis != Long.MAX_VALUE;
    }

    /** Fires timers that are due until about {@code budget} rows are touched. The rest stay for the next call. */
    void fire(long nowMillis, int budget) {
        int left = budget;
        while (left > 0 && mayBeDue(nowMillis)) {
            KeyRange all = KeyRange.prefixedBy(key.clear().writeByte(storeId));
            List<byte[]> timers =
                    store.keys(all.startingAt(keyAt(earliestMillis).toArray()), BATCH);
            earliestMillis = Long.MAX_VALUE;
            long reached = Long.MAX_VALUE;
            for (byte[] timer : timers) {
                ByteReader in = new ByteReader().reset(timer, 1, timer.length - 1);
                reached = RowCodec.readLong(in);
                // A handler may have set a timer that comes before the rest of this batch.
                if (reached > nowMillis || reached > earliestMillis || left <= 0) {
                    break;
                }
                store.delete(key.clear().write(timer));
                left -= Math.max(1, handler.onTimer(reached, in));
            }
            earliestMillis = Math.min(earliestMillis, reached);
        }
    }

    private ByteWriter keyAt(long timeMillis) {
        return RowCodec.writeLong(timeMillis, key.clear().writeByte(storeId));
    }
}
