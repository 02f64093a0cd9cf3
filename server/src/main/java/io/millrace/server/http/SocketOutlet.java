package io.millrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.ext.web.RoutingContext;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A reply over a WebSocket, with a message for each line. It ends as ksqlDB's does: with a reason, even on success. */
record SocketOutlet(ServerWebSocket socket, HttpConnection connection) implements Outlet {
    private static final int NORMAL = 1000;
    private static final int BAD_REQUEST = 1003;
    private static final int FAILED = 1011;
    private static final int TRY_LATER = 1013;
    private static final int MAX_REASON_BYTES = 123;

    /** Answers the handshake. Whatever the client sends afterwards is dropped. */
    static void accept(RoutingContext context, Consumer<Outlet> then) {
        HttpServerRequest request = context.request();
        if (!request.canUpgradeToWebSocket()) {
            throw new ApiException(ApiException.BAD_REQUEST, "This path takes only WebSocket requests, over HTTP/1.1.");
        }
        request.toWebSocket()
                .onSuccess(socket -> then.accept(new SocketOutlet(socket.handler(ignored -> {}), request.connection())))
                .onFailure(failure -> Errors.send(
                        context.response(),
                        Errors.generic(ApiException.BAD_REQUEST, "The WebSocket handshake is malformed.")));
    }

    @Override
    public boolean isClosed() {
        return socket.isClosed();
    }

    @Override
    public void onClose(Runnable listener) {
        socket.closeHandler(closed -> listener.run()).exceptionHandler(failure -> {
            listener.run();
            drop();
        });
    }

    @Override
    public void refuse(ObjectNode error) {
        int code = error.path(Errors.CODE).asInt();
        boolean passing =
                code >= ApiException.UNAVAILABLE || code == ApiException.BUSY || code == ApiException.TOO_MANY_QUERIES;
        if (!isClosed()) {
            close(passing ? TRY_LATER : code < ApiException.SERVER_ERROR ? BAD_REQUEST : FAILED, error);
        }
    }

    @Override
    public Future<Void> write(byte[] bytes) {
        Future<Void> last = Future.succeededFuture();
        for (Buffer line : Outlet.lines(bytes)) {
            last = socket.writeTextMessage(line.getString(0, line.length() - 1));
        }
        return last;
    }

    @Override
    public Future<Void> end(byte[] bytes, @Nullable ObjectNode error) {
        return write(bytes).compose(written -> close(error == null ? NORMAL : FAILED, error));
    }

    private Future<Void> close(int code, @Nullable ObjectNode error) {
        String reason = error == null ? "done" : error.path("message").asText();
        ByteBuffer start = ByteBuffer.allocate(MAX_REASON_BYTES);
        UTF_8.newEncoder().encode(CharBuffer.wrap(reason), start, true); // Stops before a character that does not fit.
        socket.writeTextMessage(Json.object().put("error", reason).toString());
        return socket.close((short) code, new String(start.array(), 0, start.position(), UTF_8));
    }

    @Override
    public void drop() {
        connection.close();
    }
}
