package io.millrace.server.http;

import io.millrace.runtime.read.Peers;
import io.millrace.runtime.read.TableReads;
import io.millrace.server.access.Access;
import io.millrace.server.access.ListenerTls;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Both ends of the route on which nodes ask each other for rows. All traffic between nodes passes here.
 */
final class PeerRoute implements Peers {
    static final String PATH = "/internal/v1/read";

    private static final String MEDIA_TYPE = "application/octet-stream";
    private static final int CONNECTIONS_PER_PEER = 64;
    private static final int CONNECT_MILLIS = 5_000;

    /** A plan is several times as long as its SQL. */
    private static final int PLAN_MULTIPLE = 4;

    private final HttpClient client;
    private final Access access;
    private final @Nullable ClientSSLOptions tls;

    PeerRoute(Vertx vertx, Access access) {
        this.access = access;
        tls = access.tls().map(ListenerTls::client).orElse(null);
        client = vertx.createHttpClient(
                new HttpClientOptions().setConnectTimeout(CONNECT_MILLIS),
                new PoolOptions().setHttp1MaxSize(CONNECTIONS_PER_PEER));
    }

    @Override
    public CompletableFuture<byte[]> ask(String endpoint, byte[] request, Duration timeout) {
        RequestOptions options = new RequestOptions()
                .setMethod(HttpMethod.POST)
                .setAbsoluteURI(endpoint + PATH)
                .putHeader(HttpHeaders.CONTENT_TYPE, MEDIA_TYPE)
                // These free the connection, or the place in the queue for one. The caller's own limit is the one
                // below.
                .setConnectTimeout(2 * timeout.toMillis())
                .setIdleTimeout(2 * timeout.toMillis());
        if (tls != null) { // Whatever the other advertises, the key must not travel in the clear.
            options.setSsl(true).setSslOptions(tls);
        }
        access.nodeAuthorization().ifPresent(key -> options.putHeader(HttpHeaders.AUTHORIZATION, key));
        CompletableFuture<byte[]> reply = new CompletableFuture<>();
        client.request(options)
                .compose(call -> call.send(Buffer.buffer(request))
                        .expecting(HttpResponseExpectation.SC_OK)
                        .compose(HttpClientResponse::body))
                .onComplete(body -> reply.complete(body.getBytes()), reply::completeExceptionally);
        return reply.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    static void answer(RoutingContext context, TableReads reads) {
        Bodies.read(context, PLAN_MULTIPLE, request -> {
            CompletableFuture<byte[]> reply;
            try {
                reply = reads.answer(request);
            } catch (IllegalArgumentException e) {
                throw new ApiException(
                        ApiException.BAD_REQUEST, "This path is for other Millrace nodes, and " + e.getMessage() + ".");
            }
            io.vertx.core.Future.fromCompletionStage(reply, context.vertx().getOrCreateContext())
                    .onComplete(
                            page -> context.response()
                                    .putHeader(HttpHeaders.CONTENT_TYPE, MEDIA_TYPE)
                                    .end(Buffer.buffer(page)),
                            context::fail);
        });
    }
}
