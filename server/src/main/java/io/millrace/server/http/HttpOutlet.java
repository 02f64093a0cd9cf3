package io.millrace.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** A reply in the body of an HTTP response. */
final class HttpOutlet implements Outlet {
    private final RoutingContext context;
    private final HttpServerResponse response;
    private final String mediaType;
    private final @Nullable LineFrames frames;

    HttpOutlet(RoutingContext context, String mediaType, @Nullable LineFrames frames) {
        this.context = context;
        this.response = context.response();
        this.mediaType = mediaType;
        this.frames = frames;
    }

    @Override
    public boolean isClosed() {
        return response.closed();
    }

    @Override
    public void onClose(Runnable listener) {
        // The response has room for one handler of its own, and the context's handlers all depend on that one.
        context.addEndHandler(outcome -> {
            if (outcome.failed() || !response.ended()) {
                listener.run();
            }
        });
    }

    @Override
    public void refuse(ObjectNode error) {
        Errors.send(response, error);
    }

    @Override
    public Future<Void> write(byte[] bytes) {
        if (!response.headWritten()) {
            response.putHeader(HttpHeaders.CONTENT_TYPE, mediaType).setChunked(true);
            if (bytes.length == 0) {
                return response.writeHead();
            }
        }
        return frames == null ? response.write(Buffer.buffer(bytes)) : frames.write(response, Outlet.lines(bytes));
    }

    @Override
    public Future<Void> end(byte[] bytes, @Nullable ObjectNode error) {
        if (frames != null) {
            return write(bytes).compose(written -> response.end());
        }
        if (!response.headWritten()) {
            response.putHeader(HttpHeaders.CONTENT_TYPE, mediaType);
        }
        return response.end(Buffer.buffer(bytes));
    }

    @Override
    public void drop() {
        response.reset();
    }
}
