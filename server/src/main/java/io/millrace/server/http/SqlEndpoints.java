package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.Session;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.server.entity.Entities;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** /ksql, /query, /query-stream and /close-query. The event loop reads a body, and a pool does the rest. */
final class SqlEndpoints {
    private static final List<ResultFormat> ALL_FORMATS = List.of(ResultFormat.values());

    private final Engine engine;
    private final Settings defaults;
    private final Pools pools;

    SqlEndpoints(Engine engine, Settings defaults, Pools pools) {
        this.engine = engine;
        this.defaults = defaults;
        this.pools = pools;
    }

    void statements(RoutingContext context) {
        ResultFormat.negotiate(context, ResultFormat.ARRAY, List.of(ResultFormat.ARRAY, ResultFormat.ENVELOPED));
        String host = String.valueOf(context.request().localAddress());
        serve(context, pools.statements(), SqlRequest::ksql, request -> execute(request, host, context.response()));
    }

    void queryStream(RoutingContext context) {
        select(
                context,
                SqlRequest::queryStream,
                ResultFormat.negotiate(context, ResultFormat.DELIMITED, ALL_FORMATS),
                false);
    }

    void query(RoutingContext context) {
        ResultFormat format = ResultFormat.negotiate(context, ResultFormat.ENVELOPED, ALL_FORMATS);
        select(context, SqlRequest::ksql, format == ResultFormat.ARRAY ? ResultFormat.ENVELOPED : format, true);
    }

    void closeQuery(RoutingContext context) {
        Bodies.read(context, body -> {
            String id = Json.requireText(Json.parseObject(body, "The request's body"), "queryId");
            if (!engine.queries().stop(id)) {
                throw new ApiException(ApiException.BAD_REQUEST, "No query with id " + id);
            }
            context.response().end();
        });
    }

    /** @param work runs in the pool, and returns what is left to do on the event loop */
    private void serve(
            RoutingContext context,
            Executor pool,
            Function<byte[], SqlRequest> parser,
            Function<SqlRequest, Runnable> work) {
        Context loop = context.vertx().getOrCreateContext();
        Bodies.read(
                context,
                body -> pool.execute(() -> {
                    Runnable reply = attempt(body, parser, work, context.response());
                    loop.runOnContext(ignored -> reply.run());
                }));
    }

    private Runnable attempt(
            byte[] body,
            Function<byte[], SqlRequest> parser,
            Function<SqlRequest, Runnable> work,
            HttpServerResponse response) {
        String sql = "";
        try {
            SqlRequest request = parser.apply(body);
            sql = request.sql();
            request.awaitCommand(engine);
            return work.apply(request);
        } catch (RuntimeException | StackOverflowError | LinkageError e) { // No fault may leave a client waiting.
            ObjectNode error = Errors.describe(e, sql);
            return () -> Errors.send(response, error);
        }
    }

    private Runnable execute(SqlRequest request, String host, HttpServerResponse response) {
        Session session = request.session(defaults);
        List<ParsedStatement> script = request.statements(session.settings());
        for (ParsedStatement statement : script) {
            if (statement.statement() instanceof Statement.Select || statement.statement() instanceof Statement.Print) {
                ObjectNode error = Errors.aboutStatement(
                        Errors.generic(
                                ApiException.WRONG_ENDPOINT, "Send SELECT and PRINT to /query-stream or /query."),
                        statement.text());
                return () -> Errors.send(response, error);
            }
        }
        ArrayNode entities = Json.object().arrayNode();
        engine.execute(
                script, session, outcome -> Entities.of(outcome, engine, host).ifPresent(entities::add));
        return () -> Json.send(response, 200, entities);
    }

    /** @param legacy whether this is /query, where PRINT takes any format and also names its guesses */
    private void select(
            RoutingContext context, Function<byte[], SqlRequest> parser, ResultFormat format, boolean legacy) {
        Context loop = context.vertx().getOrCreateContext();
        serve(context, pools.queries(), parser, request -> {
            Settings settings = request.session(defaults).settings();
            ParsedStatement only = onlySelect(request.statements(settings));
            if (only.statement() instanceof Statement.Print && !legacy && format != ResultFormat.DELIMITED) {
                throw new ApiException(
                        ApiException.NOT_ACCEPTABLE,
                        "PRINT needs an Accept header that allows " + ResultFormat.DELIMITED.mediaType() + ".");
            }
            TransientQuery query = engine.open(only, settings);
            Reply reply = only.statement() instanceof Statement.Print print
                    ? new PrintedRecords(print.interval(), legacy)
                    : new ResultWriter(format, query.action());
            return new QueryResponse(loop, context.response(), format, query, reply)::start;
        });
    }

    private static ParsedStatement onlySelect(List<ParsedStatement> script) {
        if (script.size() != 1) {
            throw SqlException.of(ErrorCode.INVALID_QUERY)
                    .because("a query request holds one statement, but this one has %d", script.size());
        }
        ParsedStatement only = script.get(0);
        if (!(only.statement() instanceof Statement.Select || only.statement() instanceof Statement.Print)) {
            throw SqlException.at(only.span(), ErrorCode.INVALID_QUERY)
                    .because("this statement is not a query")
                    .hint("Send it to /ksql.");
        }
        return only;
    }
}
