package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.slot.Roster;
import io.millrace.runtime.slot.SlotMap;
import io.millrace.runtime.state.StateException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flushes the node's database, and removes the state of queries that are gone and of slots that have moved away. */
public final class Housekeeper extends ClientThread {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeper.class);
    private static final long ROUND_MILLIS = 1_000;
    private static final long FLUSH_INTERVAL_MILLIS = 60_000;
    /** Less is replayed in no time. */
    static final long WORTH_FLUSHING_BYTES = 4 << 20;
    /** A flush is due when the memtable holds this many rounds' worth of the present rate of writing. */
    private static final int ROUNDS_TO_REPLAY = 20;

    private final Services services;
    private final Platform platform;
    private final long cleanupDelayMillis;
    /** The persistent queries that may have local state. */
    private final Set<Integer> stored = ConcurrentHashMap.newKeySet();
    /** Since when each slot has been of no use here; {@link Long#MAX_VALUE} once its state is gone. */
    private final Map<Integer, Long> unneeded = new HashMap<>();

    private long roundMillis;
    private long flushedMillis;
    private long unflushedBytes;

    public Housekeeper(Services services, Duration cleanupDelay) {
        super("millrace-housekeeper");
        this.services = services;
        this.platform = services.kafka().platform();
        this.cleanupDelayMillis = cleanupDelay.toMillis();
        this.flushedMillis = platform.steadyMillis();
        this.roundMillis = flushedMillis;
        stored.addAll(services.database().queries());
    }

    /** To be called, by any thread, after the deployments have changed. */
    public void noteDeployments() {
        stored.addAll(services.deployments().current().keySet());
    }

    @Override
    protected void step() throws InterruptedException {
        platform.sleep(100);
        if (platform.steadyMillis() - roundMillis >= ROUND_MILLIS) {
            roundMillis = platform.steadyMillis();
            try {
                flushIfDue();
                dropGoneQueries();
                dropMovedSlots();
            } catch (StateException e) {
                LOG.error("Millrace {}", e.getMessage());
                roundMillis += FLUSH_INTERVAL_MILLIS;
            }
        }
    }

    /** Bounds what a crash leaves to replay, and leaves little once a burst is over. */
    private void flushIfDue() {
        long before = unflushedBytes;
        unflushedBytes = services.database().unflushedBytes();
        if (roundMillis - flushedMillis >= FLUSH_INTERVAL_MILLIS
                || (unflushedBytes >= WORTH_FLUSHING_BYTES
                        && unflushedBytes >= before
                        && unflushedBytes >= ROUNDS_TO_REPLAY * (unflushedBytes - before))) {
            flushedMillis = roundMillis;
            services.database().flush();
        }
    }

    private void dropGoneQueries() {
        for (int query : List.copyOf(stored)) {
            if (!services.deployments().current().containsKey(query)) {
                services.database().drop(query);
                stored.remove(query);
            }
        }
    }

    private void dropMovedSlots() {
        Roster roster = services.roster();
        // A node that has retired will be back, or will never need its disk again.
        if (!roster.map().complete() || roster.state() != SlotMap.State.ACTIVE) {
            return;
        }
        for (int slot = 0; slot < services.board().slotCount(); slot++) {
            if (roster.owns(slot) || roster.follows(slot)) {
                unneeded.remove(slot);
            } else if (unneeded.computeIfAbsent(slot, unused -> roundMillis) <= roundMillis - cleanupDelayMillis
                    && dropSlot(slot)) {
                unneeded.put(slot, Long.MAX_VALUE);
            }
        }
    }

    /** False if some of its state is still in use. */
    private boolean dropSlot(int slot) {
        boolean all = true;
        for (TaskSpec task : TaskSpec.allOf(services.deployments().current().values())) {
            if (task.slot() == slot && services.database().view(task.id()).position() != null) {
                boolean dropped = services.database().dropIfFree(task.id());
                if (dropped) {
                    LOG.info("Removed the local state of {}, which runs elsewhere", task);
                }
                all &= dropped;
            }
        }
        return all;
    }

    @Override
    protected void release() {}
}
