package io.millrace.server.http;

import io.millrace.server.metrics.Instruments;
import io.millrace.server.metrics.Tracing;
import io.vertx.core.Handler;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.RoutingContext;

/** Times every request, and traces it if tracing is on. */
record RequestWatch(Instruments instruments) implements Handler<RoutingContext> {
    @Override
    public void handle(RoutingContext context) {
        long beganNanos = System.nanoTime();
        // Not its end, which for a push query says only how long the client stayed.
        context.addHeadersEndHandler(unused -> instruments.answered(
                route(context), context.response().getStatusCode(), System.nanoTime() - beganNanos));
        Tracing tracing = instruments.tracing();
        if (tracing != null) {
            Tracing.Request span = tracing.request(context.request().method().name(), context.request()::getHeader);
            context.addEndHandler(
                    unused -> span.end(route(context), context.response().getStatusCode()));
        }
        context.next();
    }

    private static String route(RoutingContext context) {
        Route route = context.currentRoute();
        return route == null || route.getPath() == null ? "other" : route.getPath();
    }
}
