package io.millrace.server.pg;

import io.millrace.server.http.HttpApi;
import io.millrace.server.http.Pools;
import io.millrace.server.pg.dialect.Lexer;
import io.millrace.server.pg.dialect.Token;
import io.millrace.sql.error.SqlException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a client and the server say once it has logged in: simple and extended queries. It belongs to the event loop. */
final class Conversation {
    private static final int MOST_STATEMENTS = 10_000;
    private static final int MOST_STATEMENT_BYTES = 32 << 20;
    private static final int MOST_PORTALS = 100;

    private final Context loop;
    private final Outbox out;
    private final SessionState state;
    private final Statements engine;
    private final Map<String, Prepared> statements = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();
    private long statementBytes;

    /** What is left of a simple query, the last step being to say that the server is ready. */
    private final Deque<Supplier<Future<Void>>> steps = new ArrayDeque<>();

    /** After an error in an extended query, all is ignored up to the next Sync. */
    private boolean skipping;

    private @Nullable Portal executing;
    private boolean closed;

    Conversation(HttpApi.Node node, Pools pools, Context loop, Wire wire, SessionState state) {
        this.loop = loop;
        this.out = wire.out;
        this.state = state;
        this.engine = new Statements(node, pools, loop, wire, state, new Controls(state, out, this::deallocate));
    }

    /** Work that comes before the next message, if there is any. */
    @Nullable
    Supplier<Future<Void>> nextStep() {
        return steps.poll();
    }

    /** The next message must wait for the result, and a failure be passed to {@link #failed}. */
    Future<Void> handle(Message message) {
        if (skipping && message.type() != 'S') {
            return Future.succeededFuture();
        }
        return switch (message.type()) {
            case 'Q' -> simple(message);
            case 'P' -> parse(message);
            case 'B' -> bind(message);
            case 'D' -> describe(message.letter(), message.string());
            case 'E' -> execute(portal(message.string()), message.int32());
            case 'C' -> close(message.letter(), message.string());
            case 'S' -> ready();
            case 'F' -> {
                steps.add(this::ready);
                throw new Problem(Problem.NOT_SUPPORTED, "functions cannot be called by oid");
            }
            default -> Future.succeededFuture(); // What is left of a COPY.
        };
    }

    void failed(Problem problem) {
        out.report("ERROR", problem);
        skipping = steps.isEmpty();
        while (steps.size() > 1) {
            steps.removeFirst();
        }
    }

    Future<Void> ready() {
        skipping = false;
        if (!state.inTransaction) {
            closePortals();
        }
        out.begin('Z').int8(state.inTransaction ? 'T' : 'I').end();
        return Future.succeededFuture();
    }

    private static List<List<Token>> split(String text) {
        try {
            List<List<Token>> all = Lexer.statements(text);
            return all.isEmpty() ? List.of(List.of()) : all;
        } catch (SqlException e) {
            throw Problem.of(e, text, place -> place);
        }
    }

    private Future<Void> simple(Message message) {
        steps.add(this::ready);
        String text = message.string();
        List<List<Token>> all = split(text);
        for (int index = all.size() - 1; index >= 0; index--) {
            List<Token> tokens = all.get(index);
            steps.addFirst(() -> {
                Prepared statement = new Prepared(text, tokens, List.of());
                requireValues(statement, 0);
                return open("", engine.bind(statement, List.of(), Formats.TEXT)).compose(portal -> {
                    portal.describe(false);
                    return execute(portal, 0);
                });
            });
        }
        return Future.succeededFuture();
    }

    private Future<Void> parse(Message message) {
        String name = message.string();
        String text = message.string();
        List<Integer> oids = new ArrayList<>();
        for (int count = message.count(); oids.size() < count; ) {
            oids.add(message.int32());
        }
        if (name.isEmpty()) {
            deallocate(name);
        } else if (statements.containsKey(name)) {
            throw new Problem("42P05", "the prepared statement \"" + name + "\" already exists");
        }
        List<List<Token>> all = split(text);
        if (all.size() > 1) {
            throw new Problem("42601", "a prepared statement holds one statement, but this one has " + all.size());
        }
        Prepared statement = new Prepared(text, all.get(0), oids);
        long bytes = statementBytes + name.length() + statement.sizeBytes();
        if (statements.size() >= MOST_STATEMENTS || bytes > MOST_STATEMENT_BYTES) {
            throw new Problem(
                    Problem.LIMIT_EXCEEDED,
                    "a connection keeps at most " + MOST_STATEMENTS + " prepared statements, in "
                            + (MOST_STATEMENT_BYTES >> 20) + " MiB");
        }
        statements.put(name, statement);
        statementBytes = bytes;
        out.empty('1');
        return Future.succeededFuture();
    }

    private void deallocate(@Nullable String name) {
        for (String each : name == null ? List.copyOf(statements.keySet()) : List.of(name)) {
            Prepared gone = statements.remove(each);
            statementBytes -= gone == null ? 0 : each.length() + gone.sizeBytes();
        }
    }

    private Future<Void> bind(Message message) {
        String name = message.string();
        Prepared statement = statement(message.string());
        Formats given = Formats.read(message);
        int count = message.count();
        requireValues(statement, count);
        given.requireFits(count);
        List<@Nullable ByteBuffer> raw = new ArrayList<>(count);
        while (raw.size() < count) {
            raw.add(message.value());
        }
        Formats wanted = Formats.read(message);
        if (!name.isEmpty() && portals.containsKey(name)) {
            throw new Problem("42P03", "the portal \"" + name + "\" already exists");
        }
        if (portals.size() >= MOST_PORTALS) {
            throw new Problem(Problem.LIMIT_EXCEEDED, "a connection keeps at most " + MOST_PORTALS + " portals open");
        }
        boolean unsettled = statement.settled == null
                && IntStream.range(0, count).anyMatch(index -> needsType(statement, index, raw.get(index), given));
        return (unsettled ? settle(statement).mapEmpty() : Future.succeededFuture())
                .compose(ignored -> open(name, engine.bind(statement, values(statement, raw, given), wanted)))
                .map(portal -> {
                    out.empty('2');
                    return null;
                });
    }

    private static void requireValues(Prepared statement, int count) {
        if (count != statement.declared.size()) {
            throw new Problem(
                    Problem.PROTOCOL_VIOLATION,
                    "the statement has " + statement.declared.size() + " parameters, but " + count
                            + " values were given");
        }
    }

    /** Most of a query's values can go to the planner as text, which saves planning it once more to find their types. */
    private static boolean needsType(Prepared statement, int index, @Nullable ByteBuffer value, Formats formats) {
        return value != null
                && statement.declared.get(index) == 0
                && (statement.kind != Prepared.Kind.QUERY
                        || formats.isBinary(index)
                        || !BoundValues.speaksForItself(Message.utf8(value)));
    }

    private static List<@Nullable Object> values(Prepared statement, List<@Nullable ByteBuffer> raw, Formats formats) {
        List<@Nullable Object> values = new ArrayList<>(raw.size());
        for (ByteBuffer value : raw) {
            int index = values.size();
            List<Integer> oids = statement.settled != null && needsType(statement, index, value, formats)
                    ? statement.settled
                    : statement.declared;
            values.add(
                    value == null
                            ? null
                            : BoundValues.read(value, oids.get(index), formats.isBinary(index), index + 1));
        }
        return values;
    }

    private Future<Prepared.Shape> settle(Prepared statement) {
        return engine.describe(statement).map(shape -> {
            statement.settled = shape.parameters();
            return shape;
        });
    }

    private Future<Portal> open(String name, Future<Portal> bound) {
        return bound.compose(portal -> {
            Portal replaced = closed ? portal : portals.put(name, portal);
            if (replaced != null) {
                replaced.close();
            }
            return closed
                    ? Future.failedFuture(new Problem(Problem.CANCELLED, "the client has left"))
                    : Future.succeededFuture(portal);
        });
    }

    private Future<Void> describe(char what, String name) {
        if (what == 'P') {
            portal(name).describe(true);
            return Future.succeededFuture();
        }
        Prepared statement = statement(name);
        return settle(statement).map(shape -> {
            out.begin('t').int16(shape.parameters().size());
            shape.parameters().forEach(out::int32);
            out.end();
            statement.promised = shape.columns();
            out.describe(shape.columns(), Formats.TEXT);
            return null;
        });
    }

    private Future<Void> execute(Portal portal, int mostRows) {
        Future<Void> done = portal.execute(mostRows);
        if (done.isComplete() || portal.statement.kind != Prepared.Kind.QUERY) {
            return done;
        }
        executing = portal;
        long millis = state.timeoutMillis();
        long timer = millis == 0
                ? -1
                : loop.owner().setTimer(millis, id -> cancel("the query ran for longer than statement_timeout"));
        return done.andThen(outcome -> {
            executing = null;
            if (timer >= 0) {
                loop.owner().cancelTimer(timer);
            }
        });
    }

    /** Stops the query that is running, if one is. Other statements cannot be taken back, and so run to their end. */
    void cancel(String reason) {
        if (executing != null) {
            executing.abort(new Problem(Problem.CANCELLED, reason));
        }
    }

    private Future<Void> close(char what, String name) {
        if (what == 'S') {
            deallocate(name);
        } else {
            Optional.ofNullable(portals.remove(name)).ifPresent(Portal::close);
        }
        out.empty('3');
        return Future.succeededFuture();
    }

    private Prepared statement(String name) {
        return Optional.ofNullable(statements.get(name))
                .orElseThrow(() -> new Problem("26000", "there is no prepared statement \"" + name + "\""));
    }

    private Portal portal(String name) {
        return Optional.ofNullable(portals.get(name))
                .orElseThrow(() -> new Problem("34000", "there is no portal \"" + name + "\""));
    }

    private void closePortals() {
        portals.values().forEach(Portal::close);
        portals.clear();
    }

    /** The client has left. */
    void close() {
        closed = true;
        cancel("the client has left");
        closePortals();
    }
}
