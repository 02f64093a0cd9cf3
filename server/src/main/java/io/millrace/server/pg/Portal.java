package io.millrace.server.pg;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Bytes;
import io.millrace.server.http.Outlet;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A statement with its values, and the way out for its rows. A client may take those a few at a time. Rows that it has not
 * asked for wait here as an unfinished write, which pauses the query just as a slow reader does. It belongs to the event loop.
 */
final class Portal implements Outlet {
    private static final byte[] NO_ROWS = {};

    final Prepared statement;
    final Formats formats;
    private final Wire wire;
    private final Supplier<List<Column>> columns;
    private final Function<ObjectNode, Problem> explain;

    private @Nullable Consumer<Portal> starter;
    private Runnable release;
    private boolean closed;

    private byte[] rows = NO_ROWS;
    private int position;
    private @Nullable Promise<Void> taken;
    private boolean ended;
    private @Nullable Problem failure;
    private @Nullable String tag;

    private @Nullable Promise<Void> execution;
    private long wanted;
    private long sent;

    /**
     * @param starter runs the statement, at the first execution
     * @param release gives up what the statement holds if it is never started
     */
    Portal(
            Prepared statement,
            Formats formats,
            Wire wire,
            Supplier<List<Column>> columns,
            Function<ObjectNode, Problem> explain,
            Consumer<Portal> starter,
            Runnable release) {
        this.statement = statement;
        this.formats = formats;
        this.wire = wire;
        this.columns = columns;
        this.explain = explain;
        this.starter = starter;
        this.release = release;
    }

    /** @param always whether to say so if there are no columns */
    void describe(boolean always) {
        List<Column> described = columns.get();
        formats.requireFits(described.size());
        statement.promised = described;
        if (always || !described.isEmpty()) {
            wire.out.describe(described, formats);
        }
    }

    /** Sends up to so many rows, or with 0 all, and then says whether more may follow. */
    Future<Void> execute(int most) {
        Promise<Void> done = Promise.promise();
        execution = done;
        wanted = most > 0 ? most : Long.MAX_VALUE;
        sent = 0;
        Consumer<Portal> first = starter;
        starter = null;
        if (first != null) {
            try {
                first.accept(this);
            } catch (RuntimeException e) {
                abort(Problem.of(e));
            }
        } else {
            deliver();
        }
        return done.future();
    }

    /** The whole result of a statement that is not a query. */
    void answer(Answer answer) {
        tag = answer.tag();
        end(answer.encode(), null);
    }

    private void deliver() {
        Promise<Void> current = execution;
        if (current == null) {
            return;
        }
        int from = position;
        for (; position < rows.length && sent < wanted; sent++) {
            position += 1 + Bytes.getInt(rows, position + 1);
        }
        wire.out.raw(rows, from, position - from);
        boolean drained = position == rows.length;
        Promise<Void> write = drained ? taken : null;
        if (drained) {
            rows = NO_ROWS;
            position = 0;
            taken = null;
        }
        if (write != null) {
            (ended ? Future.<Void>succeededFuture() : wire.flush()).onComplete(write);
        }
        if (drained && ended) {
            execution = null;
            finish(current);
        } else if (sent == wanted) {
            execution = null;
            wire.out.empty('s');
            current.complete();
        }
    }

    private void finish(Promise<Void> current) {
        if (failure != null) {
            current.fail(failure);
            return;
        }
        if (statement.kind == Prepared.Kind.EMPTY) {
            wire.out.empty('I');
        } else {
            wire.out.begin('C').string(tag == null ? "SELECT " + sent : tag).end();
        }
        current.complete();
    }

    /** Ends it at once, with the rows that wait unsent. */
    void abort(Problem reason) {
        if (!closed) {
            close();
            failure = reason;
            deliver();
        }
    }

    void close() {
        closed = true;
        ended = true;
        rows = NO_ROWS;
        position = 0;
        taken = null;
        release.run();
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public void onClose(Runnable listener) {
        release = listener;
    }

    @Override
    public void refuse(ObjectNode error) {
        abort(explain.apply(error));
    }

    @Override
    public Future<Void> write(byte[] bytes) {
        Promise<Void> write = Promise.promise();
        rows = bytes;
        taken = write;
        deliver();
        return write.future();
    }

    @Override
    public Future<Void> end(byte[] bytes, @Nullable ObjectNode error) {
        ended = true;
        failure = error == null ? null : explain.apply(error);
        return write(bytes);
    }

    @Override
    public void drop() {
        wire.socket.close();
    }
}
