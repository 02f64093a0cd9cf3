package io.millrace.system.server;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Repeats assertions until they hold. The limit only ends a test that has failed; it measures nothing. */
final class Eventually {
    static final Duration LIMIT = Duration.ofMinutes(Integer.getInteger("patience.minutes", 2));

    private Eventually() {}

    static void holds(Runnable assertions) {
        long start = System.nanoTime();
        while (true) {
            try {
                assertions.run();
                return;
            } catch (AssertionError e) {
                if (System.nanoTime() - start > LIMIT.toNanos()) {
                    throw e;
                }
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
        }
    }
}
