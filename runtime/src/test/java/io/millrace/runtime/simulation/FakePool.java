package io.millrace.runtime.simulation;

import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** A node's pool of threads for reads and chores. */
final class FakePool {
    private final Incarnation node;

    FakePool(Incarnation node) {
        this.node = node;
    }

    public void execute(Runnable work) {
        node.runAside("pool", work);
    }

    public ScheduledFuture<?> schedule(Runnable work, long delay, TimeUnit unit) {
        node.world.after(unit.toMillis(delay), () -> execute(work));
        return null;
    }

    /** The minute's flush would race with crashes on a real thread, so the schedule flushes instead. */
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable work, long first, long delay, TimeUnit unit) {
        if (unit.toSeconds(delay) < 60) {
            node.world.every(unit.toMillis(delay), () -> execute(work));
        }
        return null;
    }

    public List<Runnable> shutdownNow() {
        return List.of();
    }

    /** Says that it failed, which leaves the database for {@link Incarnation} to close once nothing uses it. */
    public boolean awaitTermination(long wait, TimeUnit unit) {
        return false;
    }
}
