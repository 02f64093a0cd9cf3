package io.millrace.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.millrace.sql.Limit;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads that may block. They are apart so that a statement that waits for Kafka holds up no lookup. */
public record Pools(ExecutorService statements, ExecutorService queries, ExecutorService inserts)
        implements AutoCloseable {
    private static final int STOP_SECONDS = 2;
    private static final int IDLE_SECONDS = 10;

    static Pools create() {
        int threads = Math.max(4, Runtime.getRuntime().availableProcessors());
        return new Pools(
                pool(
                        "statement",
                        0,
                        Limit.STATEMENTS.get(),
                        new SynchronousQueue<>(),
                        refusal(Limit.STATEMENTS, "This node already runs %d requests with statements")),
                pool(
                        "query",
                        threads,
                        threads,
                        new LinkedBlockingQueue<>(Limit.WAITING_QUERIES.get()),
                        refusal(Limit.WAITING_QUERIES, "This node already has %d queries waiting to be planned")),
                // InsertLanes bounds these.
                pool("insert", 0, Integer.MAX_VALUE, new SynchronousQueue<>(), new ThreadPoolExecutor.AbortPolicy()));
    }

    private static RejectedExecutionHandler refusal(Limit limit, String problem) {
        return (task, pool) -> {
            throw pool.isShutdown() ? new RejectedExecutionException() : limit.reached(problem);
        };
    }

    private static ExecutorService pool(
            String name, int core, int most, BlockingQueue<Runnable> queue, RejectedExecutionHandler whenFull) {
        AtomicInteger made = new AtomicInteger();
        ThreadPoolExecutor pool = new ThreadPoolExecutor(core, most, IDLE_SECONDS, SECONDS, queue, task -> {
            Thread thread = new Thread(task, "millrace-" + name + "-" + made.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        });
        pool.setRejectedExecutionHandler(whenFull);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    @Override
    public void close() {
        List.of(statements, queries, inserts).forEach(ExecutorService::shutdownNow);
        try {
            // Some of their work reads the database, which is closed next.
            statements.awaitTermination(STOP_SECONDS, SECONDS);
            queries.awaitTermination(STOP_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
