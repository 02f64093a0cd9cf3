package io.millrace.cli;

import java.util.concurrent.CountDownLatch;

/** Keeps a service running until the process is told to end. */
final class Foreground {
    private Foreground() {}

    /** Blocks until SIGINT or SIGTERM. The JVM ends only once {@code stop} has returned. */
    static void runUntilSignal(Runnable stop) throws InterruptedException {
        CountDownLatch stopped = new CountDownLatch(1);
        Runnable hook = () -> {
            try {
                stop.run();
            } finally {
                stopped.countDown();
            }
        };
        Runtime.getRuntime().addShutdownHook(new Thread(hook, "millrace-shutdown"));
        stopped.await();
    }
}
