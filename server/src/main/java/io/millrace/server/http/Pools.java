package io.millrace.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads that may block. They are apart so that a statement that waits for Kafka holds up no lookup. */
public record Pools(ExecutorService statements, ExecutorService queries, ExecutorService inserts)
        implements AutoCloseable {
    private static final int MOST_STATEMENTS = 128;
    private static final int MOST_WAITING = 10_000;
    private static final int STOP_SECONDS = 2;
    private static final int IDLE_SECONDS = 10;

    static Pools create() {
        int threads = Math.max(4, Runtime.getRuntime().availableProcessors());
        return new Pools(
                pool("statement", 0, MOST_STATEMENTS, new SynchronousQueue<>()),
                pool("query", threads, threads, new LinkedBlockingQueue<>(MOST_WAITING)),
                pool("insert", threads, threads, new LinkedBlockingQueue<>(MOST_WAITING)));
    }

    private static ExecutorService pool(String name, int core, int most, BlockingQueue<Runnable> queue) {
        AtomicInteger made = new AtomicInteger();
        ThreadPoolExecutor pool = new ThreadPoolExecutor(core, most, IDLE_SECONDS, SECONDS, queue, task -> {
            Thread thread = new Thread(task, "millrace-" + name + "-" + made.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        });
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
