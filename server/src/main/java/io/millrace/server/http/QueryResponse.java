package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.engine.Session;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.runtime.row.Row;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Carries a query's rows to its client. Runtime threads encode them into a buffer, and the event loop sends what has
 * gathered, with one write under way at a time. A slow client therefore fills the buffer, which pauses the query. One
 * that takes nothing for too long loses the query, and after a while longer the error that says so.
 */
public class QueryResponse implements RowSink {
    private static final int FULL_BYTES = 64 << 10;

    /** The query pauses only between input rows, and one of those can make many. */
    private static final int MAX_BYTES = 32 << 20;

    private static final long TICK_MILLIS = 1_000;
    private static final long FAREWELL_MILLIS = 120_000;

    /** A query that has been opened for a client. */
    public record Call(Context loop, Outlet outlet, Session session, TransientQuery query) {}

    private final Context loop;
    private final Outlet outlet;
    private final Settings settings;
    private final TransientQuery query;

    // Guarded by this. The query is never called with the lock held, since the runtime calls here with its own.
    private final Reply writer;
    private boolean started;
    private boolean finished;
    private boolean sending;
    private @Nullable ObjectNode error;
    private volatile boolean full;

    // These belong to the event loop.
    private boolean opened;
    private long ticker = -1;
    private long millisSinceWrite;
    private Future<Void> write = Future.succeededFuture();

    public QueryResponse(Call call, Reply writer) {
        this.loop = call.loop();
        this.outlet = call.outlet();
        this.settings = call.session().settings();
        this.query = call.query();
        this.writer = writer;
    }

    /** Call on the event loop. */
    public final void start() {
        if (outlet.isClosed()) {
            query.close();
            return;
        }
        outlet.onClose(this::release);
        try {
            query.start(this, () -> complete(false));
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    final synchronized boolean isFinished() {
        return finished;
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
        if (finished) {
            return;
        }
        try {
            writer.row(row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        int size = writer.size();
        if (size > MAX_BYTES) {
            throw SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because(
                            "a few input rows make more than %d MB of results, faster than the client reads them",
                            MAX_BYTES >> 20);
        }
        if (size >= FULL_BYTES / 4) {
            full = size >= FULL_BYTES;
            flush();
        }
    }

    @Override
    public synchronized void flush() {
        if (!sending && started && (writer.size() > 0 || finished || query.kind() == TransientPlan.Kind.PRINT)) {
            sending = true;
            loop.runOnContext(ignored -> send());
        }
    }

    @Override
    public boolean isFull() {
        return full;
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
            error = Errors.describe(cause);
            writer.fail(error);
            flush();
        }
        boolean refused = !started;
        loop.runOnContext(ignored -> {
            query.close();
            if (refused) {
                outlet.refuse(Errors.describe(cause, query.sql()));
            }
        });
    }

    private void send() {
        byte[] bytes;
        boolean last;
        boolean wasFull;
        ObjectNode failure;
        synchronized (this) {
            wasFull = full;
            last = finished;
            failure = error;
            bytes = writer.take(last);
            full = false;
            sending = last || bytes.length > 0 || !opened;
        }
        if (outlet.isClosed()) {
            release();
            return;
        }
        if (last) {
            query.close();
            watch(outlet.end(bytes, failure), true).onComplete(ended -> release());
        } else if (bytes.length > 0 || !opened) {
            opened = true;
            // Through the queue, or a client that keeps up would hold the loop for as long as there are rows.
            watch(outlet.write(bytes), false)
                    .onComplete(written -> loop.runOnContext(ignored -> send()), e -> release());
            if (wasFull) {
                query.resume();
            }
        }
    }

    private Future<Void> watch(Future<Void> next, boolean last) {
        write = next;
        millisSinceWrite = 0;
        if (ticker < 0 && !(last && next.isComplete())) {
            ticker = loop.owner().setPeriodic(TICK_MILLIS, id -> tick());
        }
        return next;
    }

    private void tick() {
        millisSinceWrite += TICK_MILLIS;
        if (millisSinceWrite == TICK_MILLIS) {
            return; // The write may have begun just now.
        }
        long patienceMillis = Long.parseLong(settings.get(Setting.STALL_MILLIS).orElseThrow());
        if (write.isComplete()) {
            synchronized (this) {
                if (!finished) {
                    writer.idle();
                    flush();
                }
            }
        } else if (millisSinceWrite > patienceMillis + FAREWELL_MILLIS) {
            release();
            outlet.drop();
        } else if (millisSinceWrite > patienceMillis) {
            fail(SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because("the client took no rows for %d ms, so its query was ended", patienceMillis)
                    .hint("Read faster, or raise %s.", Setting.STALL_MILLIS.key()));
            query.close();
        }
    }

    private void release() {
        synchronized (this) {
            finished = true;
        }
        if (ticker >= 0) {
            loop.owner().cancelTimer(ticker);
        }
        query.close();
    }
}
