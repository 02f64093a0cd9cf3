package io.millrace.runtime.cluster;

import io.millrace.runtime.row.Row;

/**
 * Takes the result of a push or pull query. The calls come one at a time from runtime threads, and must not block.
 * The last is {@link #complete} or {@link #fail}, unless the query is cancelled.
 */
public interface RowSink {
    /** The query has fixed where it starts, so whatever is written from now on will be seen. Precedes all rows. */
    void started();

    /** The row is only valid during the call. */
    void accept(Row row);

    /** No more rows come for now. */
    void flush();

    /** While true the query pauses, after at most one more turn of rows. */
    boolean isFull();

    void complete(boolean limitReached);

    /** The cause is a {@code SqlException} unless it is a fault of ours. */
    void fail(RuntimeException cause);
}
