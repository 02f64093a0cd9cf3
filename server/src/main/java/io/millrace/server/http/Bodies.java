package io.millrace.server.http;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Consumer;

/** Reads whole request bodies. Vert.x's own handler would decode one that curl has labelled as a form. */
final class Bodies {
    static final int MAX_BYTES = 8 << 20;

    private Bodies() {}

    /** A body over the limit is refused as soon as that shows, and its rest is thrown away. */
    static void read(RoutingContext context, Consumer<byte[]> then) {
        read(context, MAX_BYTES, then);
    }

    static void read(RoutingContext context, int maxBytes, Consumer<byte[]> then) {
        HttpServerRequest request = context.request();
        Buffer body = Buffer.buffer();
        request.handler(chunk -> {
            if (body.length() + chunk.length() <= maxBytes) {
                body.appendBuffer(chunk);
                return;
            }
            request.handler(discarded -> {}).endHandler(null);
            context.fail(new ApiException(
                    ApiException.TOO_LARGE, "The request's body is over the limit of " + maxBytes + " bytes."));
        });
        request.exceptionHandler(clientLeft -> {});
        request.endHandler(ended -> {
            try {
                then.accept(body.getBytes());
            } catch (RuntimeException e) {
                context.fail(e);
            }
        });
        request.resume();
    }
}
