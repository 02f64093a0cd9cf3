package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.row.PackedPairs;
import io.millrace.runtime.wire.BatchProducer;
import io.millrace.runtime.wire.BatchWriter;
import io.millrace.runtime.wire.Header;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Records on their way to one partition, which it sends batch by batch. */
final class Shipment {
    static final byte[] NO_PREFIX = {};

    private final BatchWriter batch;
    private final Function<BatchWriter, BatchProducer.Receipt> sender;
    private BatchProducer.@Nullable Receipt first;
    private BatchProducer.@Nullable Receipt last;

    /** The writer must be empty, and is so again after {@link #finish}. */
    Shipment(BatchWriter batch, Function<BatchWriter, BatchProducer.Receipt> sender) {
        this.batch = batch;
        this.sender = sender;
    }

    void add(long timestampMillis, byte[] keyPrefix, PackedPairs pairs, int pair, List<Header> headers) {
        while (!batch.add(timestampMillis, keyPrefix, pairs, pair, headers)) {
            send();
        }
    }

    /** It must have had a record. */
    void finish() {
        send();
    }

    private void send() {
        last = sender.apply(batch);
        first = first == null ? last : first;
        batch.clear();
    }

    /** Waits for the broker, as does the method below. */
    long firstOffset() throws InterruptedException, ExecutionException {
        return requireNonNull(first).first().get().offset();
    }

    long lastOffset() throws InterruptedException, ExecutionException {
        return requireNonNull(last).last().get().offset();
    }
}
