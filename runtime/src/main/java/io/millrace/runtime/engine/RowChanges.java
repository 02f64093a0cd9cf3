package io.millrace.runtime.engine;

import io.millrace.planner.Action;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.insert.EncodedRow;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.runtime.row.Row;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Gathers the records of an UPDATE or DELETE, so that none is written unless all can be made. */
final class RowChanges implements RowSink {
    private static final long MAX_BYTES = 32 << 20;
    private static final int RECORD_OVERHEAD_BYTES = 64;

    /** Long enough for a table's first load. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private final RowEncoder encoder;
    private final boolean deletes;
    private final long nowMillis;
    private final List<EncodedRow> records = new ArrayList<>();
    private final CompletableFuture<List<EncodedRow>> result = new CompletableFuture<>();
    private long bytes;

    RowChanges(Action.ChangeRows change, long nowMillis) {
        this.encoder = new RowEncoder(change.target().layout());
        this.deletes = change.deletes();
        this.nowMillis = nowMillis;
    }

    /** Runs the query to its end, and closes it. */
    List<EncodedRow> of(TransientQuery rows) {
        try (rows) {
            rows.start(this, () -> complete(false));
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void accept(Row row) {
        if (result.isDone()) {
            return;
        }
        try {
            EncodedRow record = encoder.encode(row, deletes, nowMillis);
            records.add(record);
            bytes += record.sizeBytes() + RECORD_OVERHEAD_BYTES;
        } catch (SqlException e) {
            fail(e);
        }
        if (bytes > MAX_BYTES) {
            fail(SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because("one statement can change %d MiB of rows, so this one has changed none", MAX_BYTES >> 20)
                    .hint("Change the table in parts, with WHERE."));
        }
    }

    @Override
    public void started() {}

    @Override
    public void flush() {}

    @Override
    public boolean isFull() {
        return false;
    }

    @Override
    public void complete(boolean limitReached) {
        result.complete(records);
    }

    @Override
    public void fail(RuntimeException cause) {
        result.completeExceptionally(cause);
    }
}
