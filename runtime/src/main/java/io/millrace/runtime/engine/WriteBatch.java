package io.millrace.runtime.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Rows whose fate is reported together. One thread fills and seals it, while the producer's settles its rows. */
public final class WriteBatch {
    /** The rows that Kafka has not answered for, and one more until it is sealed. */
    private final AtomicInteger unsettled = new AtomicInteger(1);

    private final CompletableFuture<Receipt> receipt = new CompletableFuture<>();
    private int rows;
    private volatile @Nullable Receipt firstFailure;

    /**
     * What became of the rows.
     *
     * @param written how many of the first rows Kafka has
     * @param failure what is wrong with the next, if there is one. Rows after that may have been written
     */
    public record Receipt(int written, @Nullable Throwable failure) {}

    /** Returns the new row's position. */
    int add() {
        unsettled.incrementAndGet();
        return rows++;
    }

    void settle(int row, @Nullable Throwable failure) {
        if (failure != null) {
            fail(row, failure);
        }
        if (unsettled.decrementAndGet() == 0) {
            Receipt failed = firstFailure;
            receipt.complete(failed == null ? new Receipt(rows, null) : failed);
        }
    }

    private synchronized void fail(int row, Throwable failure) {
        Receipt earlier = firstFailure;
        if (earlier == null || row < earlier.written()) {
            firstFailure = new Receipt(row, failure);
        }
    }

    /** Counts a row that cannot be sent. */
    public void refuseNext(Throwable failure) {
        settle(add(), failure);
    }

    public boolean isEmpty() {
        return rows == 0;
    }

    /** True at once after a row that was refused without being sent. */
    public boolean hasFailed() {
        return firstFailure != null;
    }

    /** Call once, after the last row. The result completes, never exceptionally, when Kafka has answered for all. */
    public CompletableFuture<Receipt> seal() {
        settle(rows, null);
        return receipt;
    }
}
