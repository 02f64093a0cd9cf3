package io.millrace.system.server;

import java.net.URI;
import java.net.http.WebSocket;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;

/** The JDK's WebSocket client, as a queue of messages that ends with {@code closed CODE REASON}. */
final class WebSocketClient implements WebSocket.Listener, AutoCloseable {
    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private final StringBuilder partial = new StringBuilder();
    private final WebSocket socket;

    WebSocketClient(Api api, String path, Map<String, String> headers) {
        WebSocket.Builder builder = api.http().newWebSocketBuilder();
        headers.forEach(builder::header);
        socket = builder.buildAsync(URI.create(api.url().replaceFirst("^http", "ws") + path), this)
                .join();
    }

    static WebSocketClient query(Api api, String sql) {
        return new WebSocketClient(api, "/ws/query?request=" + Api.encode(Api.json(Map.of("ksql", sql))), Map.of());
    }

    String next() throws InterruptedException {
        return messages.take();
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
        partial.append(text);
        if (last) {
            messages.add(partial.toString());
            partial.setLength(0);
        }
        from.request(1);
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
        messages.add("closed " + code + " " + reason);
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void onError(WebSocket from, Throwable failure) {
        messages.add("failed " + failure);
    }

    @Override
    public void close() {
        socket.abort();
    }
}
