package io.millrace.bench.harness;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/** Does something at a steady rate on a thread of its own, catching up when it falls behind. */
public final class Pace implements AutoCloseable {
    private final long startNanos = System.nanoTime();
    private final int perSecond;
    private final CompletableFuture<Void> running;
    private volatile boolean stopped;

    /** {@code action} is given the number of its turn. */
    public Pace(int perSecond, LongConsumer action) {
        this.perSecond = perSecond;
        this.running = CompletableFuture.runAsync(() -> run(action), work -> new Thread(work, "pace").start());
    }

    /** When a turn should happen. Timing from then, and not from when it did, hides no delay. */
    public long dueNanos(long turn) {
        return startNanos + turn * 1_000_000_000L / perSecond;
    }

    private void run(LongConsumer action) {
        for (long turn = 0; !stopped; ) {
            if (System.nanoTime() - dueNanos(turn) >= 0) {
                action.accept(turn++);
            } else {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    @Override
    public void close() {
        stopped = true;
        running.join();
    }
}
