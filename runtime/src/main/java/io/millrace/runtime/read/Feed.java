package io.millrace.runtime.read;

import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.cluster.Running;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries rows, packed, from the thread that reads them to a {@link ComposedPull}. While it is full the reading waits. */
final class Feed implements RowSink {
    private static final int BATCH_BYTES = 16 << 10;
    private static final int BATCH_ROWS = 1_024;
    private static final int FULL_BYTES = 256 << 10;
    private static final int MAX_BYTES = 32 << 20;

    /** What a batch counts for beyond its bytes, so that rows without columns fill it too. */
    private static final int OVERHEAD_BYTES = 1 << 10;

    private record Batch(ByteReader rows, int count) {}

    private final RowCodec codec;
    private final Runnable onNews;
    private final Queue<Batch> batches = new ConcurrentLinkedQueue<>();
    private final AtomicInteger queuedBytes = new AtomicInteger();
    private volatile boolean started;
    private volatile boolean complete;
    private volatile @Nullable RuntimeException failure;

    // These belong to the reading thread.
    private final ByteWriter pending = new ByteWriter();
    private int pendingRows;

    // And these to the query.
    private final RowCodec decoder;
    private final Row row;
    private Running source = () -> {};

    Feed(List<SqlType> types, Runnable onNews) {
        this.codec = RowCodec.forValue(types, RowCodec.leading(types.size()));
        this.decoder = RowCodec.forValue(types, RowCodec.leading(types.size()));
        this.row = new Row(types.size());
        this.onNews = onNews;
    }

    Feed from(Function<RowSink, Running> reading) {
        source = reading.apply(this);
        return this;
    }

    /** Passes on the next batch, or returns false if none is ready. Throws what the reading threw. */
    boolean pour(Operator into) {
        RuntimeException cause = failure;
        Batch batch = batches.poll();
        if (batch == null && cause != null) {
            throw cause;
        }
        if (batch == null) {
            return false;
        }
        int bytes = batch.rows().remaining();
        if (queuedBytes.getAndAdd(-bytes - OVERHEAD_BYTES) >= FULL_BYTES) {
            source.resume();
        }
        for (int left = batch.count(); left > 0; left--) {
            decoder.read(batch.rows(), row);
            into.accept(row, null);
        }
        return true;
    }

    boolean hasStarted() {
        return started;
    }

    boolean isExhausted() {
        return complete && batches.isEmpty();
    }

    void close() {
        source.cancel();
    }

    @Override
    public void started() {
        started = true;
        onNews.run();
    }

    @Override
    public void accept(Row next) {
        if (queuedBytes.get() > MAX_BYTES) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because("a few input rows make more than %d MB of rows", MAX_BYTES >> 20);
        }
        codec.write(next, pending);
        if (++pendingRows == BATCH_ROWS || pending.length() >= BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void flush() {
        if (pendingRows == 0) {
            return;
        }
        queuedBytes.addAndGet(pending.length() + OVERHEAD_BYTES);
        batches.add(new Batch(new ByteReader().reset(pending.toArray()), pendingRows));
        pending.clear();
        pendingRows = 0;
        onNews.run();
    }

    @Override
    public boolean isFull() {
        return queuedBytes.get() >= FULL_BYTES;
    }

    @Override
    public void complete(boolean limitReached) {
        flush();
        complete = true;
        onNews.run();
    }

    @Override
    public void fail(RuntimeException cause) {
        failure = cause;
        onNews.run();
    }
}
