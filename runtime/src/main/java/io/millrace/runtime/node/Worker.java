package io.millrace.runtime.node;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.durable.DurableHost;
import io.millrace.runtime.durable.Services;
import io.millrace.runtime.fetch.Fetcher;
import io.millrace.runtime.local.LocalHost;
import io.millrace.runtime.local.LocalTask;
import io.millrace.runtime.task.Task;
import java.time.Duration;
import java.util.Comparator;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.jspecify.annotations.Nullable;

/** One of the node's fixed threads. It fetches for, runs and commits its share of every query. */
final class Worker extends ClientThread {
    private static final Duration IDLE_WAIT = Duration.ofMillis(40);
    private static final Duration EXPECTANT_WAIT = Duration.ofMillis(3);
    /** All nodes rebalance at once, and a load balancer must not drop them all for it. */
    private static final long REBALANCE_PATIENCE_MILLIS = 15_000;

    private final Platform platform;
    private final long originMillis;
    private final long cacheBytes;
    private final Fetcher fetcher;
    private final DurableHost durable;
    private final LocalHost local;
    private boolean busy;
    private volatile long healthyUntilMillis = Long.MIN_VALUE;

    Worker(Services services, int index, MemoryBudget memory) {
        super("millrace-worker-" + index);
        platform = services.kafka().platform();
        originMillis = platform.steadyMillis();
        cacheBytes = memory.cacheBytes();
        fetcher = new Fetcher(services.kafka(), index, memory.queueBytes());
        durable = new DurableHost(services, fetcher, index, memory.epochBytes(), memory.sendBufferBytes());
        local = new LocalHost(fetcher);
    }

    boolean isReady() {
        return platform.steadyMillis() - originMillis < healthyUntilMillis || durable.isReady();
    }

    /** Whether it has ever been ready. */
    boolean hasStarted() {
        return healthyUntilMillis != Long.MIN_VALUE;
    }

    void submit(LocalTask task) {
        local.submit(task);
        wake();
    }

    /** Has it look for new tasks at once. Any thread may call it. */
    void wake() {
        fetcher.wake();
    }

    @Override
    public @Nullable String problem() {
        String own = super.problem();
        return own == null ? durable.problem() : own;
    }

    @Override
    protected void step() throws InterruptedException {
        boolean fetched = true;
        try {
            if (durable.isStalled()) {
                platform.sleep(EXPECTANT_WAIT.toMillis());
            } else {
                fetched = fetcher.poll(
                        busy
                                ? Duration.ZERO
                                : durable.isExpectant() || local.isExpectant() ? EXPECTANT_WAIT : IDLE_WAIT);
            }
        } finally {
            // Even if fetching fails, the worker must stay in its group, and be able to stop the query at fault.
            giveTurns(fetched);
        }
    }

    private void giveTurns(boolean fetched) throws InterruptedException {
        long nowMillis = platform.steadyMillis() - originMillis;
        boolean localBusy = local.turn(nowMillis);
        busy = durable.turn(nowMillis, fetched) || localBusy;
        if (durable.isReady()) {
            healthyUntilMillis = nowMillis + REBALANCE_PATIENCE_MILLIS;
        }
        if (fetched || busy) {
            trimCaches();
        }
    }

    /** Empties the largest caches until all together are within budget. Their hot keys are back within an epoch. */
    private void trimCaches() {
        long excess = tasks().mapToLong(Task::cachedBytes).sum() - cacheBytes;
        if (excess > 0) {
            for (Task task : tasks().sorted(
                            Comparator.comparingLong(Task::cachedBytes).reversed())
                    .toList()) {
                excess -= task.cachedBytes();
                task.evictCache();
                if (excess <= 0) {
                    break;
                }
            }
        }
    }

    private Stream<Task> tasks() {
        return Stream.concat(durable.tasks(), local.tasks());
    }

    @Override
    protected boolean isFatal(Exception failure) {
        return failure instanceof FencedInstanceIdException;
    }

    @Override
    protected void release() {
        local.close();
        durable.close();
        fetcher.close();
    }
}
