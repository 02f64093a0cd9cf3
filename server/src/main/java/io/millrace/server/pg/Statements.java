package io.millrace.server.pg;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.engine.Description;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.Outcome;
import io.millrace.runtime.engine.QueryRequest;
import io.millrace.runtime.engine.Session;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.server.access.Audit;
import io.millrace.server.access.Privilege;
import io.millrace.server.entity.Entities;
import io.millrace.server.http.HttpApi;
import io.millrace.server.http.Pools;
import io.millrace.server.http.QueryResponse;
import io.millrace.server.pg.Prepared.Shape;
import io.millrace.server.pg.dialect.Token;
import io.millrace.server.pg.dialect.Translation;
import io.millrace.sql.Parameters;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Statement;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one connection's statements to the engine. It is called on the event loop, and its futures complete there. */
final class Statements {
    private static final Set<String> OBJECTS = Set.of("stream", "table", "view", "type", "connector");

    private final Engine engine;
    private final Pools pools;
    private final Context loop;
    private final Wire wire;
    private final SessionState state;
    private final Controls controls;

    Statements(HttpApi.Node node, Pools pools, Context loop, Wire wire, SessionState state, Controls controls) {
        this.engine = node.engine();
        this.pools = pools;
        this.loop = loop;
        this.wire = wire;
        this.state = state;
        this.controls = controls;
    }

    Future<Shape> describe(Prepared statement) {
        if (statement.kind == Prepared.Kind.EMPTY || statement.kind == Prepared.Kind.CONTROL) {
            return Future.succeededFuture(new Shape(
                    statement.declared,
                    shows(statement) ? controls.run(statement.tokens).columns() : List.of()));
        }
        state.caller.require(Privilege.READ);
        Translation translation = statement.unbound(state);
        Session session = state.session();
        return inPool(
                statement.kind == Prepared.Kind.QUERY ? pools.queries() : pools.statements(),
                statement,
                translation,
                () -> {
                    if (statement.kind == Prepared.Kind.QUERY) {
                        Description found =
                                engine.describe(new QueryRequest(translation.sql(), session, translation.values()));
                        return new Shape(
                                statement.settle(translation, found.parameterTypes()),
                                translation.label(found.columns()));
                    }
                    List<ParsedStatement> script = parse(translation, false);
                    List<Column> columns = Privilege.describes(script.get(0).statement())
                            ? execute(statement, script, session, new ArrayList<>())
                                    .columns()
                            : List.of();
                    return new Shape(
                            statement.settle(translation, insertedTypes(script, statement.declared.size())), columns);
                });
    }

    private static boolean shows(Prepared statement) {
        return statement.kind == Prepared.Kind.CONTROL && Controls.shows(statement.tokens);
    }

    /** A parameter that is a whole value of an INSERT has its column's type. */
    private List<SqlType> insertedTypes(List<ParsedStatement> script, int count) {
        List<SqlType> types = new ArrayList<>(Collections.nCopies(count, SqlType.STRING));
        Source target = null;
        for (ParsedStatement parsed : script) {
            if (count > 0 && parsed.statement() instanceof Statement.InsertValues insert) {
                target = target == null ? engine.insertTarget(insert.target().name()) : target;
                List<Column> all = Stream.concat(
                                target.layout().keyColumns().stream(), target.layout().valueColumns().stream())
                        .toList();
                List<String> names = insert.columns().isEmpty()
                        ? all.stream().map(Column::name).toList()
                        : insert.columns().stream().map(Identifier::name).toList();
                for (int at = 0; at < Math.min(names.size(), insert.values().size()); at++) {
                    String name = names.get(at);
                    if (insert.values().get(at) instanceof Expression.Parameter parameter) {
                        // The one name that is no column's is ROWTIME.
                        types.set(
                                parameter.number() - 1,
                                all.stream()
                                        .filter(column -> column.name().equals(name))
                                        .map(Column::type)
                                        .findAny()
                                        .orElse(SqlType.BIGINT));
                    }
                }
            }
        }
        return types;
    }

    /** Nothing is changed before the portal is executed. */
    Future<Portal> bind(Prepared statement, List<@Nullable Object> values, Formats formats) {
        if (statement.kind == Prepared.Kind.EMPTY || shows(statement)) {
            return Future.succeededFuture(
                    answered(statement, formats, shows(statement) ? controls.run(statement.tokens) : Answer.done("")));
        }
        if (statement.kind == Prepared.Kind.CONTROL) {
            return Future.succeededFuture(
                    action(statement, formats, () -> Future.succeededFuture(controls.run(statement.tokens))));
        }
        Translation translation = statement.bind(state, values);
        return statement.kind == Prepared.Kind.QUERY
                ? query(statement, translation, formats)
                : other(statement, translation, formats);
    }

    /** A lookup whose plan is cached never leaves the event loop. */
    private Future<Portal> query(Prepared statement, Translation translation, Formats formats) {
        state.caller.require(Privilege.READ);
        QueryRequest request = new QueryRequest(translation.sql(), state.session(), translation.values());
        TransientQuery cached = engine.queries().openIfCached(request);
        Future<TransientQuery> opened = cached == null
                ? inPool(pools.queries(), statement, translation, () -> engine.open(request))
                : Future.succeededFuture(cached);
        return opened.map(query -> {
            query.belongsTo(state.caller.name());
            List<Column> columns = query.action().columns();
            return new Portal(
                    statement,
                    formats,
                    wire,
                    () -> translation.label(columns),
                    error -> Problem.of(error, statement.text, translation.origin()),
                    portal -> {
                        statement.requirePromised(columns);
                        formats.requireFits(columns.size());
                        new QueryResponse(
                                        new QueryResponse.Call(loop, portal, request.session(), query),
                                        new DataRows(Column.types(columns), formats))
                                .start();
                    },
                    query::close);
        });
    }

    private Future<Portal> other(Prepared statement, Translation translation, Formats formats) {
        Session session = state.session();
        return inPool(pools.queries(), statement, translation, () -> parse(translation, true))
                .compose(script -> {
                    List<String> notices = new ArrayList<>();
                    Supplier<Future<Answer>> run = () -> inPool(
                            pools.statements(),
                            statement,
                            translation,
                            () -> execute(statement, script, session, notices));
                    if (Privilege.describes(script.get(0).statement())) {
                        return run.get().map(answer -> answered(statement, formats, answer));
                    }
                    return Future.succeededFuture(action(
                            statement,
                            formats,
                            () -> run.get().andThen(outcome -> {
                                state.noteWrite();
                                notices.forEach(notice -> wire.out.report("NOTICE", new Problem("00000", notice)));
                            })));
                });
    }

    private Portal answered(Prepared statement, Formats formats, Answer answer) {
        return new Portal(
                statement,
                formats,
                wire,
                answer::columns,
                error -> Problem.of(error, "", place -> place),
                portal -> portal.answer(answer),
                () -> {});
    }

    private Portal action(Prepared statement, Formats formats, Supplier<Future<Answer>> run) {
        return new Portal(
                statement,
                formats,
                wire,
                List::of,
                error -> Problem.of(error, "", place -> place),
                portal -> run.get().onComplete(portal::answer, failure -> portal.abort(Problem.of(failure))),
                () -> {});
    }

    private List<ParsedStatement> parse(Translation translation, boolean bound) {
        List<ParsedStatement> script =
                SqlParser.parse(translation.sql(), null, new Parameters(translation.values(), bound));
        Statement first = script.isEmpty() ? null : script.get(0).statement();
        if (first == null) {
            throw new Problem("42601", "the statement is incomplete");
        }
        if (first instanceof Statement.Print
                || first instanceof Statement.Select
                || first instanceof Statement.Define
                || first instanceof Statement.Undefine) {
            throw new Problem(Problem.NOT_SUPPORTED, "this statement works only over HTTP, as in millrace shell");
        }
        state.caller.require(script);
        return script;
    }

    private Answer execute(Prepared statement, List<ParsedStatement> script, Session session, List<String> notices) {
        List<JsonNode> entities = new ArrayList<>();
        String host = String.valueOf(wire.socket.localAddress());
        List<Outcome> outcomes = new ArrayList<>();
        Audit.execute(state.caller, engine, script, session, outcomes::add);
        outcomes.forEach(outcome -> Entities.of(outcome, engine, host).ifPresent(entities::add));
        Statement first = script.get(0).statement();
        String tag = tag(
                statement.tokens,
                outcomes.stream().mapToInt(Outcome::rowsWritten).sum());
        if (Privilege.describes(first) && !entities.isEmpty()) {
            return Answer.of(tag, entities.get(0));
        }
        for (JsonNode entity : entities) {
            if (entity.has("message") || entity.path("commandStatus").hasNonNull("queryId")) {
                notices.add(entity.findValue("message").asText());
            }
        }
        return Answer.done(tag);
    }

    private static String tag(List<Token> statement, int rows) {
        String verb = statement.get(0).name();
        int object = Token.find(statement, 0, OBJECTS);
        String tag = switch (verb) {
            case "insert" -> "insert 0 " + rows;
            case "update", "delete" -> verb + " " + rows;
            case "create", "drop", "alter" ->
                verb + " " + Token.of(statement, object).name();
            default -> verb;
        };
        return tag.strip().toUpperCase(Locale.ROOT);
    }

    private <T> Future<T> inPool(Executor pool, Prepared statement, Translation translation, Supplier<T> work) {
        Promise<T> result = Promise.promise();
        pool.execute(() -> {
            try {
                T value = work.get();
                loop.runOnContext(ignored -> result.complete(value));
            } catch (RuntimeException | StackOverflowError | LinkageError e) { // No fault may leave a client waiting.
                Problem problem = Problem.of(e, statement.text, translation.origin());
                loop.runOnContext(ignored -> result.fail(problem));
            }
        });
        return result.future();
    }
}
