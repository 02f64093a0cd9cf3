package io.millrace.client;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a running query, for one thread. Closing it stops the query. */
public final class Subscription implements AutoCloseable {
    private final QueryResult result;

    Subscription(QueryResult result) {
        this.result = result;
    }

    public List<String> columns() {
        return result.columns();
    }

    /** Waits for the next row; null once the query has ended, as it does at its LIMIT. */
    public @Nullable Row next() throws InterruptedException {
        QueryResult.Row row = result.rows().next();
        return row == null ? null : new Row(result.columns(), row);
    }

    /** Whether {@link #next} would answer at once, after waiting so long at most. */
    public boolean isReadyWithin(Duration patience) throws InterruptedException {
        return result.rows().isReadyWithin(patience);
    }

    @Override
    public void close() {
        result.close();
    }
}
