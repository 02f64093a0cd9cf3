package io.millrace.server.http;

import io.millrace.sql.Limit;
import io.vertx.core.Vertx;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds what one client is in the middle of sending: its bytes, together with those of all other clients, and the time
 * that it takes. It belongs to its event loop, and must be closed.
 */
public final class Intake {
    /** No more than this may use the last quarter of the room, so that uploads cannot crowd out lookups. */
    static final int SMALL_BYTES = 16 << 10;

    private static final AtomicLong ALL_BYTES = new AtomicLong();
    private static final long HEAP_SHARE_BYTES = Runtime.getRuntime().maxMemory() / 8;
    private static final long NO_TIMER = -1;

    private final Vertx vertx;
    private long heldBytes;
    private long timer = NO_TIMER;

    public Intake(Vertx vertx) {
        this.vertx = vertx;
    }

    /**
     * Says how much is held now.
     *
     * @throws Limit.Reached if that is more than before, and the node has no room for it
     */
    public void hold(long bytes) {
        long growth = bytes - heldBytes;
        long total = growth == 0 ? 0 : ALL_BYTES.addAndGet(growth);
        Limit limit = Limit.BUFFERED_BYTES;
        long room = limit.get() > 0 ? limit.get() : Math.max(HEAP_SHARE_BYTES, 2L * Limit.REQUEST_BYTES.get());
        if (growth > 0 && total > (bytes > SMALL_BYTES ? room - room / 4 : room)) {
            ALL_BYTES.addAndGet(-growth);
            throw limit.reached("The requests that this node holds leave no room for this one in " + room + " bytes");
        }
        heldBytes = bytes;
    }

    /** Starts the clock, unless it is running. */
    public void expect(Runnable whenLate) {
        if (timer == NO_TIMER) {
            timer = vertx.setTimer(TimeUnit.SECONDS.toMillis(Limit.REQUEST_SECONDS.get()), id -> {
                timer = NO_TIMER;
                whenLate.run();
            });
        }
    }

    /** Stops the clock. */
    public void arrived() {
        if (timer != NO_TIMER) {
            vertx.cancelTimer(timer);
            timer = NO_TIMER;
        }
    }

    public void close() {
        arrived();
        hold(0);
    }
}
