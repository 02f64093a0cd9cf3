package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.engine.Engine;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which request goes where, and the small replies about the node itself. */
final class Routes {
    /** ksqlDB's clients decide by this what they may send, and its CLI refuses a version that looks too old. */
    private static final String KSQLDB_VERSION = "8.0.0";

    private final HttpApi.Node node;
    private final Engine engine;
    private final Pools pools;

    Routes(HttpApi.Node node, Pools pools) {
        this.node = node;
        this.engine = node.engine();
        this.pools = pools;
    }

    Router router(Vertx vertx, boolean loopbackOnly) {
        SqlEndpoints sql = new SqlEndpoints(engine, node.settings(), pools);
        Router router = Router.router(vertx);
        router.route().handler(context -> SameSite.check(context, loopbackOnly));
        router.post("/query-stream").handler(sql::queryStream);
        router.post("/query").handler(sql::query);
        router.post("/close-query").handler(sql::closeQuery);
        router.post("/ksql").handler(sql::statements);
        router.post("/inserts-stream").handler(this::inserts);
        router.get("/info").handler(this::info);
        router.get("/healthcheck").handler(this::health);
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

    private static void refuse(RoutingContext context, int status) {
        if (status >= 400 && status < 500) { // The router's own objection.
            String problem = status == 405 ? "This path does not take that method." : "The request is malformed.";
            Errors.send(context.response(), Errors.generic(status * 100, problem));
        } else {
            Errors.send(context.response(), context.failure());
        }
    }

    private void inserts(RoutingContext context) {
        ResultFormat format = ResultFormat.negotiate(
                context, ResultFormat.DELIMITED, List.of(ResultFormat.DELIMITED, ResultFormat.ARRAY));
        InsertLines lines = new InsertLines(engine, node.settings());
        new InsertStream(context.vertx().getOrCreateContext(), context.request(), format, lines, pools.inserts())
                .start();
    }

    private void info(RoutingContext context) {
        ObjectNode body = Json.object();
        body.putObject("KsqlServerInfo")
                .put("version", KSQLDB_VERSION)
                .put("kafkaClusterId", node.kafkaClusterId())
                .put("ksqlServiceId", node.serviceId())
                .put("serverStatus", engine.commandProblem() == null ? "RUNNING" : "DEGRADED");
        Json.send(context.response(), 200, body);
    }

    private void health(RoutingContext context) {
        String commands = engine.commandProblem();
        String workers = engine.workerProblem();
        if (workers == null && !engine.isReady()) {
            workers = "the workers are taking over their slots";
        }
        ObjectNode body = Json.object().put("isHealthy", commands == null && workers == null);
        ObjectNode details = body.putObject("details");
        detail(details, "metastore", null);
        detail(details, "kafka", workers);
        detail(details, "commandRunner", commands);
        body.put("serverState", "READY");
        Json.send(context.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store"), 200, body);
    }

    private static void detail(ObjectNode details, String part, @Nullable String problem) {
        ObjectNode detail = details.putObject(part).put("isHealthy", problem == null);
        if (problem != null) {
            detail.put("problem", problem);
        }
    }
}
