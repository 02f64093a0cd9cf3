package io.millrace.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.runtime.registry.EmbeddedRegistry;
import io.millrace.runtime.registry.HttpTransport;
import io.millrace.runtime.registry.Transport;
import io.millrace.server.row.JsonText;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

/** Serves the embedded schema registry. It never passes requests on to another registry, whose credentials are the node's. */
record RegistryRoute(Transport registry, ExecutorService pool) implements Handler<RoutingContext> {
    static final String PATH = "/schema-registry";

    @Override
    public void handle(RoutingContext context) {
        if (!(registry instanceof EmbeddedRegistry)) {
            throw new ApiException(
                    40400,
                    "This server has no schema registry of its own. It has one with embedded Kafka, unless "
                            + HttpTransport.URL + " is set.");
        }
        String method = context.request().method().name();
        String target = context.normalizedPath().substring(PATH.length()) + "?"
                + Objects.requireNonNullElse(context.request().query(), "");
        Bodies.read(context, bytes -> {
            JsonNode body = bytes.length == 0 ? null : Json.parseObject(bytes, "The request's body");
            io.vertx.core.Future.fromCompletionStage(
                            CompletableFuture.supplyAsync(() -> registry.call(method, target, body), pool),
                            context.vertx().getOrCreateContext())
                    .onFailure(context::fail)
                    .onSuccess(reply -> context.response()
                            .setStatusCode(reply.status())
                            .putHeader(HttpHeaders.CONTENT_TYPE, Transport.CONTENT_TYPE)
                            .end(Buffer.buffer(JsonText.bytes(reply.body()))));
        });
    }
}
