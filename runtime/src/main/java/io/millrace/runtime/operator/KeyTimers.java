package io.millrace.runtime.operator;

import io.millrace.extension.EvaluationException;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The named timers of the key in hand. They are stored together, so moving one rewrites one entry. Each key also has a
 * wake-up on each clock's {@link Timers}, no later than its first timer, which is left alone when that timer moves on.
 *
 * <pre>store id | 01 | key  ->  wake-up by event time | wake-up by wall clock | (by wall clock | time | when set | name)...</pre>
 */
final class KeyTimers {
    /** Starts the payload of a wake-up, which is the key of the entry without its store id. */
    static final int LANE = 1;

    private static final int MAX_TIMERS = 1_000;
    private static final long NEVER = Long.MAX_VALUE;

    /** {@code setMillis} is the stream time at which it was set, or 0 if that is before its own event time. */
    record Timer(boolean wall, long timeMillis, long setMillis, String name) {}

    private final Store store;
    private final int storeId;
    /** By event time, then by wall clock. */
    private final Timers[] wakeUps;

    private final long[] wakeMillis = new long[2];
    private final List<Timer> timers = new ArrayList<>();
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter scratch = new ByteWriter();
    private final ByteReader in = new ByteReader();
    private boolean changed;

    KeyTimers(Store store, int storeId, Timers byEventTime, Timers byWallClock) {
        this.store = store;
        this.storeId = storeId;
        this.wakeUps = new Timers[] {byEventTime, byWallClock};
    }

    /** Forgets what has not been saved. */
    void load(ByteWriter group) {
        byte[] stored = store.get(key.clear().writeByte(storeId).writeByte(LANE).write(group));
        timers.clear();
        changed = false;
        Arrays.fill(wakeMillis, NEVER);
        if (stored != null) {
            in.reset(stored);
            wakeMillis[0] = NEVER - in.readUnsigned();
            wakeMillis[1] = NEVER - in.readUnsigned();
            while (in.remaining() > 0) {
                timers.add(new Timer(in.readByte() != 0, in.readUnsigned(), in.readUnsigned(), in.readString()));
            }
        }
    }

    void set(Timer timer) {
        cancel(timer.name());
        if (timers.size() == MAX_TIMERS) {
            throw new EvaluationException(
                    "a key can have at most %d timers. Keep the times in a map, and set one for the first"
                            .formatted(MAX_TIMERS));
        }
        changed = timers.add(timer);
    }

    void cancel(String name) {
        for (int at = 0; at < timers.size(); at++) {
            if (timers.get(at).name().equals(name)) {
                timers.remove(at);
                changed = true;
                return;
            }
        }
    }

    /** The earliest timer that is due; of several, the one that was set first. */
    @Nullable
    Timer due(boolean wall, long nowMillis) {
        Timer first = null;
        for (Timer timer : timers) {
            if (timer.wall() == wall
                    && timer.timeMillis() <= nowMillis
                    && (first == null || timer.timeMillis() < first.timeMillis())) {
                first = timer;
            }
        }
        return first;
    }

    /** Notes that the key's wake-up has fired. */
    void woke(boolean wall) {
        wakeMillis[wall ? 1 : 0] = NEVER;
        changed = true;
    }

    void save() {
        if (!changed) {
            return;
        }
        changed = false;
        for (int clock = 0; clock < 2; clock++) {
            Timer first = due(clock == 1, NEVER);
            long wanted = first == null ? NEVER : first.timeMillis();
            if (wanted < wakeMillis[clock] || (timers.isEmpty() && wakeMillis[clock] != NEVER)) {
                scratch.clear().write(key.array(), 1, key.length() - 1);
                if (wakeMillis[clock] != NEVER) {
                    wakeUps[clock].cancel(wakeMillis[clock], scratch);
                }
                if (wanted != NEVER) {
                    wakeUps[clock].set(wanted, scratch);
                }
                wakeMillis[clock] = wanted;
            }
        }
        if (timers.isEmpty()) {
            store.delete(key);
            return;
        }
        scratch.clear().writeUnsigned(NEVER - wakeMillis[0]).writeUnsigned(NEVER - wakeMillis[1]);
        for (Timer timer : timers) {
            scratch.writeByte(timer.wall() ? 1 : 0)
                    .writeUnsigned(timer.timeMillis())
                    .writeUnsigned(timer.setMillis())
                    .writeString(timer.name());
        }
        store.put(key, scratch.toArray());
    }
}
