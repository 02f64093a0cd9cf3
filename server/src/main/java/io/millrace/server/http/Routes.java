package io.millrace.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.runtime.engine.Engine;
import io.millrace.server.entity.ClusterEntity;
import io.millrace.server.metrics.Instruments;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Which request goes where. Every one of them first passes {@link SameSite} and an {@link Admission}. */
final class Routes {
    private final HttpApi.Node node;
    private final Engine engine;
    private final Pools pools;
    private final InsertLanes lanes;

    Routes(HttpApi.Node node, Pools pools) {
        this.node = node;
        this.engine = node.engine();
        this.pools = pools;
        this.lanes = new InsertLanes(pools.inserts());
    }

    /** Call on the event loop that is to use it. */
    Router router(Vertx vertx) {
        SqlEndpoints sql = new SqlEndpoints(node, pools, vertx.getOrCreateContext());
        SameSite sites = new SameSite(node.settings(), node.access().authenticates());
        Router router = Router.router(vertx);
        router.route().handler(new RequestWatch(node.instruments()));
        router.route().handler(ConnectionGuard::admit);
        router.route().handler(context -> {
            if (sites.admits(context.request())) {
                context.next();
            }
        });
        for (Endpoint endpoint : Endpoint.values()) {
            router.route(HttpMethod.valueOf(endpoint.method), endpoint.path)
                    .handler(new Admission(node.access(), endpoint, handler(endpoint, sql, sites)));
        }
        router.route().failureHandler(context -> refuse(context, context.statusCode()));
        router.errorHandler(400, context -> refuse(context, 400));
        router.errorHandler(405, context -> refuse(context, 405));
        router.errorHandler(
                404,
                context -> context.response()
                        .setStatusCode(404)
                        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
                        .end("Not Found"));
        return router;
    }

    private Handler<RoutingContext> handler(Endpoint endpoint, SqlEndpoints sql, SameSite sites) {
        NodeEndpoints about = new NodeEndpoints(node);
        return switch (endpoint) {
            case QUERY_STREAM -> sql::queryStream;
            case QUERY -> sql::query;
            case PEER -> context -> PeerRoute.answer(context, engine.reads());
            case CLOSE_QUERY -> sql::closeQuery;
            case STATEMENTS -> sql::statements;
            case TERMINATE -> new Termination(engine, node.settings(), pools.statements());
            case INSERTS -> this::inserts;
            case SOCKET_QUERY -> sql::socketQuery;
            case POST_CHANGES -> sql::changes;
            case GET_CHANGES ->
                context -> {
                    sites.requireOwnPage(context.request());
                    sql.changes(context);
                };
            case GET_SCHEMAS, POST_SCHEMAS, PUT_SCHEMAS, DELETE_SCHEMAS ->
                new RegistryRoute(engine.topics().registry().transport(), pools.statements());
            case INFO -> json(context -> about.info());
            case CLUSTER_STATUS ->
                measured("application/json", () -> ClusterEntity.of(engine).toString());
            case METRICS -> measured(Instruments.MEDIA_TYPE, node.instruments()::scrape);
            case COMMANDS -> json(context -> about.commandStatuses());
            case COMMAND ->
                json(at -> about.commandStatus(
                        String.join("/", at.pathParam("type"), at.pathParam("entity"), at.pathParam("action"))));
            case VALID_PROPERTY -> json(at -> about.isValidProperty(at.pathParam("name")));
            case HEALTH -> json(context -> about.health());
            case LIVE, READY -> json(context -> Json.object());
            case METADATA -> json(context -> about.metadata());
            case CLUSTER_ID -> json(context -> about.clusterId());
            case CONSOLE -> new ConsoleRoute(pools.statements());
            case OPEN_API -> json(context -> about.openApi());
            case ROOT ->
                context -> context.response()
                        .setStatusCode(307)
                        .putHeader(HttpHeaders.LOCATION, "/info")
                        .end();
        };
    }

    private static Handler<RoutingContext> json(Function<RoutingContext, JsonNode> reply) {
        return context -> Json.send(
                context.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store"), 200, reply.apply(context));
    }

    private static void refuse(RoutingContext context, int status) {
        if (status >= 400 && status < 500) { // The router's own objection.
            String problem = status == 405 ? "This path does not take that method." : "The request is malformed.";
            Errors.send(context.response(), Errors.generic(status * 100, problem));
        } else {
            Errors.send(context.response(), context.failure());
        }
    }

    /** For what is not even HTTP. The connection cannot be trusted afterwards. */
    static void refuseInvalid(HttpServerRequest request) {
        Throwable cause = request.decoderResult().cause();
        Errors.send(
                request.response(),
                cause instanceof TooLongHttpLineException
                        ? Errors.generic(41400, "The request's URL is too long.")
                        : cause instanceof TooLongHttpHeaderException
                                ? Errors.generic(43100, "The request's headers are too long.")
                                : Errors.generic(ApiException.BAD_REQUEST, "The request is malformed."));
        request.connection().close();
    }

    /** For a reply that waits for Kafka. */
    private Handler<RoutingContext> measured(String mediaType, Supplier<String> reply) {
        return context -> io.vertx.core.Future.fromCompletionStage(
                        CompletableFuture.supplyAsync(reply, pools.statements()),
                        context.vertx().getOrCreateContext())
                .onComplete(
                        body -> context.response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, mediaType)
                                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                                .end(body),
                        context::fail);
    }

    private void inserts(RoutingContext context) {
        ResultFormat format = ResultFormat.negotiate(
                context, ResultFormat.DELIMITED, List.of(ResultFormat.DELIMITED, ResultFormat.ARRAY));
        InsertLines lines = new InsertLines(Admission.caller(context), engine, node.settings());
        new InsertStream(context.vertx().getOrCreateContext(), context.request(), format, lines, lanes).start(context);
    }
}
