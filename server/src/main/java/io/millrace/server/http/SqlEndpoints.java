package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.QueryRequest;
import io.millrace.runtime.engine.Session;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.server.access.Audit;
import io.millrace.server.access.Caller;
import io.millrace.server.access.Privilege;
import io.millrace.server.entity.Entities;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The endpoints that take SQL, for one event loop. The loop reads a request, and a pool does the rest. */
final class SqlEndpoints {
    private static final List<ResultFormat> QUERY_FORMATS =
            List.of(ResultFormat.DELIMITED, ResultFormat.ARRAY, ResultFormat.ENVELOPED, ResultFormat.PROTOBUF);

    private static final int MAX_BYTES_ON_LOOP = 8 << 10;

    private final Engine engine;
    private final Settings defaults;
    private final Pools pools;
    private final Context loop;
    private final Map<HttpConnection, LineFrames> lineFrames = new HashMap<>();

    SqlEndpoints(HttpApi.Node node, Pools pools, Context loop) {
        this.engine = node.engine();
        this.defaults = node.settings();
        this.pools = pools;
        this.loop = loop;
    }

    void statements(RoutingContext context) {
        ResultFormat.negotiate(context, ResultFormat.ARRAY, List.of(ResultFormat.ARRAY, ResultFormat.ENVELOPED));
        String host = String.valueOf(context.request().localAddress());
        HttpServerResponse response = context.response();
        Bodies.read(
                context,
                body -> serve(
                        pools.statements(),
                        () -> SqlRequest.statements(body),
                        request -> execute(request, Admission.caller(context), host, response),
                        error -> Errors.send(response, error)));
    }

    void queryStream(RoutingContext context) {
        ResultFormat format = ResultFormat.negotiate(context, ResultFormat.DELIMITED, QUERY_FORMATS);
        Bodies.read(
                context,
                body -> select(
                        body,
                        SqlRequest::queryStream,
                        outlet(context, format),
                        forCaller(context, (statement, call) -> {
                            if (statement instanceof Statement.Print && format != ResultFormat.DELIMITED) {
                                throw new ApiException(
                                        ApiException.NOT_ACCEPTABLE,
                                        "PRINT needs an Accept header that allows " + ResultFormat.DELIMITED.mediaType()
                                                + ".");
                            }
                            return respond(statement, call, format, PrintedRecords.Style.PLAIN);
                        })));
    }

    void query(RoutingContext context) {
        ResultFormat asked = ResultFormat.negotiate(context, ResultFormat.ENVELOPED, QUERY_FORMATS);
        ResultFormat format = asked == ResultFormat.ARRAY ? ResultFormat.ENVELOPED : asked;
        Bodies.read(
                context,
                body -> select(
                        body,
                        SqlRequest::ksql,
                        outlet(context, format),
                        forCaller(
                                context,
                                (statement, call) -> respond(statement, call, format, PrintedRecords.Style.CHATTY))));
    }

    void socketQuery(RoutingContext context) {
        MultiMap parameters = context.queryParams();
        SocketOutlet.accept(
                context,
                outlet -> select(
                        () -> SqlRequest.socket(parameters),
                        outlet,
                        forCaller(
                                context,
                                (statement, call) -> new QueryResponse(
                                        call,
                                        statement instanceof Statement.Print print
                                                ? new PrintedRecords(
                                                        print.interval(),
                                                        PrintedRecords.Style.QUOTED,
                                                        engine.topics()
                                                                .registry()
                                                                .writerSchemas())
                                                : new SocketRows(
                                                        call.query().action().columns())))));
    }

    /** A GET has the query in its URL, since a browser's sockets and event sources can send no body. */
    void changes(RoutingContext context) {
        HttpServerRequest request = context.request();
        MultiMap parameters = context.queryParams();
        String lastEvent = request.getHeader("Last-Event-ID");
        String token = lastEvent == null ? parameters.get("token") : lastEvent;
        Supplier<SqlRequest> inUrl = () -> SqlRequest.inUrl(parameters);
        if (request.canUpgradeToWebSocket()) {
            SocketOutlet.accept(context, outlet -> follow(context, inUrl, token, outlet, false));
            return;
        }
        ResultFormat format = ResultFormat.negotiate(
                context, ResultFormat.DELIMITED, List.of(ResultFormat.DELIMITED, ResultFormat.EVENTS));
        context.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
        Bodies.read(
                context,
                body -> follow(
                        context,
                        request.method().equals(HttpMethod.GET) ? inUrl : () -> SqlRequest.queryStream(body),
                        token,
                        outlet(context, format),
                        format == ResultFormat.EVENTS));
    }

    private void follow(
            RoutingContext context,
            Supplier<SqlRequest> request,
            @Nullable String token,
            Outlet outlet,
            boolean events) {
        Settings fromBeginning = defaults.override(Setting.AUTO_OFFSET_RESET, "earliest");
        select(request, fromBeginning, outlet, forCaller(context, (statement, call) -> {
            if (call.query().kind() != TransientPlan.Kind.PUSH) {
                throw SqlException.of(ErrorCode.INVALID_QUERY)
                        .because("only a push query has changes")
                        .hint("End the SELECT with EMIT CHANGES.");
            }
            if (call.query()
                    .action()
                    .plan()
                    .root()
                    .walk()
                    .anyMatch(node -> node instanceof Scan scan && scan.traits().table() && !scan.fromBeginning())) {
                throw SqlException.of(ErrorCode.INVALID_QUERY)
                        .because(
                                "a snapshot needs the whole table, but %s is 'latest'", Setting.AUTO_OFFSET_RESET.key())
                        .hint("Leave the setting out, or send the query to /query-stream.");
            }
            return new ChangeResponse(call, new ChangeWriter(call.query().action(), events), token);
        }));
    }

    void closeQuery(RoutingContext context) {
        Bodies.read(context, body -> {
            String id = Json.requireText(Json.parseObject(body, "The request's body"), "queryId");
            Caller caller = Admission.caller(context);
            if (engine.queries()
                    .find(id)
                    .filter(query -> !query.owner().equals(caller.name()))
                    .isPresent()) {
                caller.require(Privilege.ADMIN);
            }
            if (!engine.queries().stop(id)) {
                throw new ApiException(ApiException.BAD_REQUEST, "No query with id " + id);
            }
            context.response().end();
        });
    }

    private Outlet outlet(RoutingContext context, ResultFormat format) {
        HttpServerRequest request = context.request();
        LineFrames frames = format == ResultFormat.DELIMITED && LineFrames.areNeededBy(request)
                ? lineFrames.computeIfAbsent(
                        request.connection(),
                        connection ->
                                new LineFrames(loop, connection.closeHandler(closed -> lineFrames.remove(connection))))
                : null;
        return new HttpOutlet(context, format.mediaType(), frames);
    }

    /** @param work runs in the pool, and returns what is left to do on the event loop */
    private void serve(
            Executor pool,
            Supplier<SqlRequest> parser,
            Function<SqlRequest, Runnable> work,
            Consumer<ObjectNode> refuse) {
        try {
            pool.execute(() -> {
                Runnable rest = attempt(pool, parser, work, refuse);
                loop.runOnContext(ignored -> rest.run());
            });
        } catch (RejectedExecutionException e) {
            refuse.accept(Errors.describe(e));
        }
    }

    private Runnable attempt(
            Executor pool,
            Supplier<SqlRequest> parser,
            Function<SqlRequest, Runnable> work,
            Consumer<ObjectNode> refuse) {
        String sql = "";
        try {
            SqlRequest request = parser.get();
            sql = request.sql();
            if (!pool.equals(pools.statements()) && !engine.awaitCommand(request.sequenceNumber(), Duration.ZERO)) {
                // The few threads that plan queries must not wait.
                return () -> serve(pools.statements(), () -> request, work, refuse);
            }
            request.awaitCommand(engine);
            return work.apply(request);
        } catch (RuntimeException | StackOverflowError | LinkageError e) { // No fault may leave a client waiting.
            ObjectNode error = Errors.describe(e, sql);
            return () -> refuse.accept(error);
        }
    }

    private Runnable execute(SqlRequest request, Caller caller, String host, HttpServerResponse response) {
        Session session = request.session(defaults);
        List<ParsedStatement> script = request.statements(session.settings());
        for (ParsedStatement statement : script) {
            if (isQuery(statement)) {
                SqlException misplaced = SqlException.at(statement.span(), ErrorCode.INVALID_QUERY)
                        .because("/ksql does not run SELECT or PRINT")
                        .hint("Send it to /query-stream or /query.");
                ObjectNode error =
                        Errors.describe(misplaced, request.sql()).put(Errors.CODE, ApiException.WRONG_ENDPOINT);
                return () -> Errors.send(response, error);
            }
        }
        ArrayNode entities = Json.object().arrayNode();
        if (request.dryRun()) {
            caller.require(script);
            engine.rehearse(script, session);
            return () -> Json.send(response, 200, entities);
        }
        Audit.execute(
                caller,
                engine,
                script,
                session,
                outcome -> Entities.of(outcome, engine, host).ifPresent(entities::add));
        return () -> Json.send(response, 200, entities);
    }

    /** Makes the response to a query, or throws to refuse it. */
    private interface Responder {
        QueryResponse respond(Statement statement, QueryResponse.Call call);
    }

    /** Internal topics are for admins, since some hold secrets, such as the settings of Kafka Connect. */
    private Responder forCaller(RoutingContext context, Responder responder) {
        Caller caller = Admission.caller(context);
        return (statement, call) -> {
            if (statement instanceof Statement.Print print && defaults.isReadOnlyTopic(print.topic())) {
                caller.require(Privilege.ADMIN);
            }
            call.query().belongsTo(caller.name());
            return responder.respond(statement, call);
        };
    }

    private void select(Supplier<SqlRequest> parser, Outlet outlet, Responder responder) {
        select(parser, defaults, outlet, responder);
    }

    private void select(Supplier<SqlRequest> parser, Settings initial, Outlet outlet, Responder responder) {
        Function<SqlRequest, Runnable> open = request -> {
            QueryRequest asked = request.query(initial);
            return respond(asked, engine.open(asked), outlet, responder);
        };
        serve(pools.queries(), parser, open, outlet::refuse);
    }

    /** A short query whose plan is cached starts on the event loop, and a lookup may end there too. */
    private void select(byte[] body, Function<byte[], SqlRequest> parser, Outlet outlet, Responder responder) {
        Runnable start = null;
        try {
            SqlRequest request = body.length > MAX_BYTES_ON_LOOP ? null : parser.apply(body);
            if (request != null && engine.awaitCommand(request.sequenceNumber(), Duration.ZERO)) {
                QueryRequest asked = request.query(defaults);
                TransientQuery query = engine.queries().openIfCached(asked);
                start = query == null ? null : respond(asked, query, outlet, responder);
            }
        } catch (ApiException | SqlException refused) {
            // It is refused again below, where errors are described.
        }
        if (start == null) {
            select(() -> parser.apply(body), outlet, responder);
        } else {
            start.run();
        }
    }

    private Runnable respond(QueryRequest asked, TransientQuery query, Outlet outlet, Responder responder) {
        try {
            return responder.respond(query.statement(), new QueryResponse.Call(loop, outlet, asked.session(), query))
                    ::start;
        } catch (RuntimeException e) {
            query.close();
            throw e;
        }
    }

    private QueryResponse respond(
            Statement statement, QueryResponse.Call call, ResultFormat format, PrintedRecords.Style style) {
        return new QueryResponse(
                call,
                statement instanceof Statement.Print print
                        ? new PrintedRecords(
                                print.interval(),
                                style,
                                engine.topics().registry().writerSchemas())
                        : new ResultWriter(format, call.query().action()));
    }

    private static boolean isQuery(ParsedStatement parsed) {
        return parsed.statement() instanceof Statement.Select || parsed.statement() instanceof Statement.Print;
    }
}
