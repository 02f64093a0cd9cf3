package io.millrace.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.runtime.engine.Engine;
import io.millrace.server.access.Access;
import io.millrace.server.access.Privilege;
import io.millrace.server.entity.ClusterEntity;
import io.millrace.server.metrics.Instruments;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Which request goes where. Every one of them first passes {@link #admit}. */
final class Routes {
    private static final String USER = "user";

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

    /** Call on the event loop that is to use it. A new route also needs its entry in openapi.json. */
    Router router(Vertx vertx, boolean loopbackOnly) {
        SqlEndpoints sql = new SqlEndpoints(node, pools, vertx.getOrCreateContext());
        NodeEndpoints about = new NodeEndpoints(node);
        SameSite sites = new SameSite(node.settings(), loopbackOnly);
        Router router = Router.router(vertx);
        router.route().handler(new RequestWatch(node.instruments()));
        router.route().handler(ConnectionGuard::admit);
        router.route().handler(context -> admit(context, sites));
        router.post("/query-stream").handler(needs(Privilege.READ)).handler(sql::queryStream);
        router.post("/query").handler(needs(Privilege.READ)).handler(sql::query);
        router.post(PeerRoute.PATH).handler(context -> PeerRoute.answer(context, engine.reads()));
        router.post("/close-query").handler(needs(Privilege.READ)).handler(sql::closeQuery);
        router.post("/ksql").handler(sql::statements);
        router.post("/ksql/terminate")
                .handler(needs(Privilege.ADMIN))
                .handler(new Termination(engine, node.settings(), pools.statements()));
        router.post("/inserts-stream").handler(needs(Privilege.WRITE)).handler(this::inserts);
        router.get("/ws/query").handler(needs(Privilege.READ)).handler(sql::socketQuery);
        router.post("/changes").handler(needs(Privilege.READ)).handler(sql::changes);
        router.get("/changes")
                .handler(needs(Privilege.READ))
                .handler(sites::requireOwnHost)
                .handler(sql::changes);
        RegistryRoute registry = new RegistryRoute(engine.topics().registry().transport(), pools.statements());
        router.get(RegistryRoute.PATH + "/*").handler(needs(Privilege.READ)).handler(registry);
        router.post(RegistryRoute.PATH + "/*").handler(needs(Privilege.WRITE)).handler(registry);
        router.put(RegistryRoute.PATH + "/*").handler(needs(Privilege.ADMIN)).handler(registry);
        router.delete(RegistryRoute.PATH + "/*").handler(needs(Privilege.ADMIN)).handler(registry);
        router.get("/info").handler(json(context -> about.info()));
        router.get("/healthcheck").handler(json(context -> about.health()));
        router.get("/clusterStatus")
                .handler(needs(Privilege.READ))
                .handler(measured(
                        "application/json", () -> ClusterEntity.of(engine).toString()));
        router.get("/metrics")
                .handler(needs(Privilege.READ))
                .handler(measured(Instruments.MEDIA_TYPE, node.instruments()::scrape));
        router.get("/status").handler(needs(Privilege.READ)).handler(json(context -> about.commandStatuses()));
        router.get("/status/:type/:entity/:action")
                .handler(needs(Privilege.READ))
                .handler(json(at -> about.commandStatus(
                        String.join("/", at.pathParam("type"), at.pathParam("entity"), at.pathParam("action")))));
        router.get(ConsoleRoute.PATH + "/*")
                .handler(needs(Privilege.READ))
                .handler(new ConsoleRoute(pools.statements()));
        router.get("/openapi.json").handler(json(context -> about.openApi()));
        router.get("/chc/live").handler(json(context -> Json.object()));
        router.get("/chc/ready").handler(json(context -> Json.object()));
        router.get("/v1/metadata").handler(json(context -> about.metadata()));
        router.get("/v1/metadata/id").handler(json(context -> about.clusterId()));
        router.get("/is_valid_property/:name").handler(json(at -> about.isValidProperty(at.pathParam("name"))));
        router.get("/")
                .handler(context -> context.response()
                        .setStatusCode(307)
                        .putHeader(HttpHeaders.LOCATION, "/info")
                        .end());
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

    /** Decides whether a request is served at all, before its body is read or a WebSocket is opened. */
    private static void admit(RoutingContext context, SameSite sites) {
        if (sites.admits(context.request())) {
            context.put(USER, Access.ANONYMOUS).next();
        }
    }

    static String user(RoutingContext context) {
        return context.get(USER);
    }

    private Handler<RoutingContext> needs(Privilege privilege) {
        return context -> {
            node.access().require(user(context), privilege);
            context.next();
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
        InsertLines lines = new InsertLines(engine, node.settings());
        new InsertStream(context.vertx().getOrCreateContext(), context.request(), format, lines, lanes).start();
    }
}
