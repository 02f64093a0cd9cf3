package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;

/**
 * An operator's durable timers, which fire in time order by whichever clock is passed to {@link #fire}.
 *
 * <pre>store id | [lane] | time | payload  ->  nothing</pre>
 */
public final class Timers {
    private static final byte[] NOTHING = {};
    private static final int BATCH = 256;

    interface Handler {
        /** Returns how many rows it touched. It may set timers, but none earlier than its own. */
        int onTimer(long timeMillis, ByteReader payload);
    }

    private final Store store;
    private final byte[] prefix;
    private final Handler handler;
    private final ByteWriter key = new ByteWriter();
    /** No timer is earlier. Seeking from here passes over the deleted ones. */
    private long earliestMillis;

    /** Whether a timer is known to be set for just that time. */
    private boolean exact;

    Timers(Store store, int storeId, Handler handler) {
        this(store, new byte[] {(byte) storeId}, handler);
    }

    /** For an operator that keeps more than one thing under a store id. */
    Timers(Store store, int storeId, int lane, Handler handler) {
        this(store, new byte[] {(byte) storeId, (byte) lane}, handler);
    }

    private Timers(Store store, byte[] prefix, Handler handler) {
        this.store = store;
        this.prefix = prefix;
        this.handler = handler;
    }

    /** Setting the same timer again changes nothing. */
    void set(long timeMillis, ByteWriter payload) {
        if (store.get(keyAt(timeMillis).write(payload)) == null) {
            store.put(key, NOTHING);
            earliestMillis = Math.min(earliestMillis, timeMillis);
        }
    }

    /** Cancelling a timer that is not set writes nothing. */
    void cancel(long timeMillis, ByteWriter payload) {
        if (store.get(keyAt(timeMillis).write(payload)) != null) {
            store.delete(key);
            exact &= timeMillis != earliestMillis;
        }
    }

    /** The time of the first timer; {@code Long.MAX_VALUE} if there is none. */
    long earliestMillis() {
        if (!exact) {
            byte[] first = store.firstKey(remaining());
            earliestMillis = first == null ? Long.MAX_VALUE : RowCodec.readLong(reader(first));
            exact = true;
        }
        return earliestMillis;
    }

    boolean mayBeDue(long nowMillis) {
        return earliestMillis <= nowMillis && earliestMillis != Long.MAX_VALUE;
    }

    /** Fires timers that are due until about {@code budget} rows are touched. The rest stay for the next call. */
    void fire(long nowMillis, int budget) {
        int left = budget;
        while (left > 0 && mayBeDue(nowMillis)) {
            List<byte[]> timers = new ArrayList<>();
            store.scan(
                    remaining(),
                    (timer, nothing) -> timers.add(timer)
                            && timers.size() < BATCH
                            && RowCodec.readLong(reader(timer)) <= nowMillis);
            exact = false;
            earliestMillis = Long.MAX_VALUE;
            long reached = Long.MAX_VALUE;
            for (byte[] timer : timers) {
                ByteReader in = reader(timer);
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

    private KeyRange remaining() {
        return KeyRange.prefixedBy(key.clear().write(prefix))
                .startingAt(keyAt(earliestMillis).toArray());
    }

    private ByteReader reader(byte[] timer) {
        return new ByteReader().reset(timer, prefix.length, timer.length - prefix.length);
    }

    private ByteWriter keyAt(long timeMillis) {
        return RowCodec.writeLong(timeMillis, key.clear().write(prefix));
    }
}
