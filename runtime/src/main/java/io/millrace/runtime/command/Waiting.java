package io.millrace.runtime.command;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Bounded waits for Kafka, whose failures come out in the user's terms. */
public final class Waiting {
    /** How long a statement waits for one answer from Kafka. */
    public static final Duration KAFKA_TIMEOUT = Duration.ofSeconds(15);

    private static final long LONGEST_PAUSE_MILLIS = 100;

    private Waiting() {}

    /**
     * Waits for an answer.
     *
     * @param doing completes "cannot ..."
     * @throws SqlException whose cause is the future's failure, if it has one
     */
    public static <T> T get(Future<T> future, String doing) {
        try {
            // The client's own timeout says more, so it is given the time to come first.
            return future.get(KAFKA_TIMEOUT.plusSeconds(1).toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw failure(doing, e.getCause() == null ? e : e.getCause());
        } catch (TimeoutException e) {
            throw failure(doing, e);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    public static SqlException failure(String doing, Throwable cause) {
        if (cause instanceof SqlException known) {
            return known;
        }
        boolean late =
                cause instanceof TimeoutException || cause instanceof org.apache.kafka.common.errors.TimeoutException;
        return SqlException.of(ErrorCode.UNAVAILABLE)
                .because("cannot %s: %s", doing, late ? "Kafka did not answer in time" : cause.getMessage())
                .causedBy(cause);
    }

    /** Tests the condition, at first often, and returns whether it came to hold within the limit. */
    public static boolean until(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            Duration waited = Duration.ofNanos(System.nanoTime() - start);
            if (waited.compareTo(limit) >= 0) {
                return false;
            }
            try {
                Thread.sleep(Math.min(LONGEST_PAUSE_MILLIS, 2 + waited.toMillis() / 10));
            } catch (InterruptedException e) {
                throw interrupted();
            }
        }
        return true;
    }

    private static SqlException interrupted() {
        Thread.currentThread().interrupt();
        return SqlException.of(ErrorCode.UNAVAILABLE).because("the server is shutting down");
    }
}
