package io.millrace.server.http;

import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.runtime.row.Row;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;

/**
 * Carries a query's rows to its client. Runtime threads encode them into a buffer, and the event loop sends what has
 * gathered, with one write under way at a time. A slow client therefore fills the buffer, which pauses the query.
 */
final class QueryResponse implements RowSink {
    private static final int FULL_BYTES = 128 << 10;
    /** The query pauses only between input rows, and one of those can make many. */
    private static final int MAX_BYTES = 32 << 20;

    private final Context loop;
    private final HttpServerResponse response;
    private final ResultFormat format;
    private final TransientQuery query;

    // Guarded by this. The query is never called with the lock held, since the runtime calls here with its own.
    private final Reply writer;
    private boolean started;
    private boolean finished;
    private boolean sending;

    QueryResponse(Context loop, HttpServerResponse response, ResultFormat format, TransientQuery query, Reply writer) {
        this.loop = loop;
        this.response = response;
        this.format = format;
        this.query = query;
        this.writer = writer;
    }

    /** Call on the event loop. */
    void start() {
        if (response.closed()) {
            query.close();
            return;
        }
        response.closeHandler(closed -> abandon());
        response.exceptionHandler(failure -> abandon());
        try {
            query.start(this, () -> complete(false));
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    @Override
    public synchronized void started() {
        if (!started && !finished) {
            started = true;
            writer.header(query.id());
            // A lookup's whole reply usually fits one write.
            if (query.kind() != TransientPlan.Kind.TABLE_PULL) {
                flush();
            }
        }
    }

    @Override
    public synchronized void accept(Row row) {
        if (!finished) {
            writer.row(row);
            if (writer.size() > MAX_BYTES) {
                throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                        .because(
                                "a few input rows make more than %d MB of results, faster than the client reads them",
                                MAX_BYTES >> 20);
            }
            if (writer.size() >= FULL_BYTES / 2) {
                flush();
            }
        }
    }

    @Override
    public synchronized void flush() {
        if (!sending && started) {
            sending = true;
            loop.runOnContext(ignored -> send());
        }
    }

    @Override
    public synchronized boolean isFull() {
        return writer.size() >= FULL_BYTES;
    }

    @Override
    public synchronized void complete(boolean limitReached) {
        if (!finished) {
            started();
            finished = true;
            writer.complete(limitReached);
            flush();
        }
    }

    @Override
    public synchronized void fail(RuntimeException cause) {
        if (finished) {
            return;
        }
        finished = true;
        if (started) {
            writer.fail(Errors.describe(cause));
            flush();
        } else {
            loop.runOnContext(ignored -> {
                query.close();
                Errors.send(response, Errors.describe(cause, query.sql()));
            });
        }
    }

    private void send() {
        Buffer bytes;
        boolean last;
        boolean wasFull;
        synchronized (this) {
            wasFull = isFull();
            bytes = Buffer.buffer(writer.take());
            last = finished;
            sending = last || bytes.length() > 0;
        }
        if (response.closed()) {
            abandon();
            return;
        }
        if (!response.headWritten()) {
            response.putHeader(HttpHeaders.CONTENT_TYPE, format.mediaType()).setChunked(!last);
            if (!last && bytes.length() == 0) {
                response.writeHead(); // A PRINT has no header, and its client must still learn that the reading has
                // begun.
            }
        }
        if (last) {
            query.close();
            response.end(bytes);
        } else if (bytes.length() > 0) {
            // Through the queue, or a client that keeps up would hold the loop for as long as there are rows.
            response.write(bytes).onComplete(written -> loop.runOnContext(ignored -> send()), failure -> abandon());
            if (wasFull) {
                query.resume();
            }
        }
    }

    private void abandon() {
        synchronized (this) {
            finished = true;
        }
        query.close();
    }
}
