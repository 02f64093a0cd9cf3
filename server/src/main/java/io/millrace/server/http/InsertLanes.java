package io.millrace.server.http;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

/**
 * Shares the insert threads and the producer's buffer among the targets of inserts. Each has a lane that gets only a part
 * of both, so one whose topic takes no rows holds up nobody else. Work that waits holds no thread. Thread-safe.
 */
final class InsertLanes {
    static final int LANE_THREADS = Math.max(4, Runtime.getRuntime().availableProcessors());
    static final int LANE_BYTES = 4 << 20;
    private static final int ALL_THREADS = 32 * LANE_THREADS;

    private record Job(int bytes, Supplier<CompletableFuture<?>> work) {}

    private static final class Lane {
        final Queue<Job> waiting = new ArrayDeque<>();
        int threads;
        long bytes;
    }

    private final Executor pool;
    private final Map<String, Lane> lanes = new LinkedHashMap<>();
    private int threads;

    /** @param pool has a thread for whatever it is given */
    InsertLanes(Executor pool) {
        this.pool = pool;
    }

    /** @param work may block, and returns what completes once the bytes have left the producer's buffer */
    synchronized void submit(String target, int bytes, Supplier<CompletableFuture<?>> work) {
        lanes.computeIfAbsent(target, name -> new Lane()).waiting.add(new Job(bytes, work));
        dispatch();
    }

    private void dispatch() {
        lanes.values().removeIf(lane -> lane.waiting.isEmpty() && lane.threads == 0 && lane.bytes == 0);
        for (Lane lane : lanes.values()) {
            while (!lane.waiting.isEmpty()
                    && lane.threads < LANE_THREADS
                    && lane.bytes < LANE_BYTES
                    && threads < ALL_THREADS) {
                Job job = lane.waiting.remove();
                threads++;
                lane.threads++;
                lane.bytes += job.bytes();
                try {
                    pool.execute(() -> run(lane, job));
                } catch (RejectedExecutionException stopping) {
                    return; // The connections have been dropped, so nobody waits for an answer.
                }
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The work reports its own outcome.
    private void run(Lane lane, Job job) {
        int bytes = job.bytes();
        CompletableFuture<?> written = CompletableFuture.completedFuture(null);
        try {
            written = job.work().get();
        } finally {
            release(lane, 1, 0);
            written.whenComplete((receipt, failure) -> release(lane, 0, bytes));
        }
    }

    private synchronized void release(Lane lane, int freedThreads, int freedBytes) {
        threads -= freedThreads;
        lane.threads -= freedThreads;
        lane.bytes -= freedBytes;
        dispatch();
    }
}
