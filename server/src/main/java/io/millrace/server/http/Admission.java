package io.millrace.server.http;

import io.millrace.server.access.Access;
import io.millrace.server.access.Audit;
import io.millrace.server.access.Caller;
import io.millrace.server.access.Privilege;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets a request on to its endpoint if its sender may use that, before its body is read or a WebSocket is opened. */
record Admission(Access access, Endpoint endpoint, Handler<RoutingContext> inside) implements Handler<RoutingContext> {
    private static final String CALLER = "caller";

    /** Of a request that has passed. */
    static Caller caller(RoutingContext context) {
        return context.get(CALLER);
    }

    @Override
    public void handle(RoutingContext context) {
        Privilege needed = endpoint.needed;
        if (needed == null) {
            inside.handle(context);
            return;
        }
        HttpServerRequest request = context.request();
        CompletableFuture<Optional<Caller>> sender = endpoint == Endpoint.PEER
                ? access.identifyNode(request.getHeader(HttpHeaders.AUTHORIZATION), request.remoteAddress())
                : access.identify(
                        authorization(context),
                        context.normalizedPath(),
                        request.sslSession(),
                        request.remoteAddress());
        if (sender.isDone()) {
            admit(context, sender.join(), needed);
            return;
        }
        request.pause();
        Future.fromCompletionStage(sender, context.vertx().getOrCreateContext()).onComplete(found -> {
            try {
                if (found.failed()) {
                    context.fail(found.cause());
                } else if (!context.response().closed()) {
                    admit(context, found.result(), needed);
                }
            } catch (RuntimeException e) {
                context.fail(e);
            }
            request.resume(); // Only now that its body has a reader.
        });
    }

    /** A browser's sockets and event sources can send no header. */
    private static @Nullable String authorization(RoutingContext context) {
        HttpServerRequest request = context.request();
        String token =
                request.method().equals(HttpMethod.GET) ? context.queryParams().get("access_token") : null;
        return token == null ? request.getHeader(HttpHeaders.AUTHORIZATION) : "Bearer " + token;
    }

    private void admit(RoutingContext context, Optional<Caller> sender, Privilege needed) {
        if (sender.isEmpty()) {
            throw challenge(context);
        }
        Caller caller = sender.get();
        if (endpoint != Endpoint.INSERTS || !caller.may(needed)) { // That one is noted with its target.
            Audit.note(
                    caller,
                    needed,
                    (caller.may(needed) ? "sent " : "was refused ") + endpoint.method + " " + context.normalizedPath());
        }
        caller.require(needed);
        inside.handle(context.put(CALLER, caller));
    }

    private ApiException challenge(RoutingContext context) {
        // The console has its own form, over which Basic would make the browser open another.
        boolean basic = access.hasUsers() && context.request().getHeader("X-Requested-With") == null;
        context.response()
                .putHeader(
                        "WWW-Authenticate",
                        basic ? "Basic realm=\"Millrace\", charset=\"UTF-8\"" : "Bearer realm=\"Millrace\"");
        String problem;
        if (endpoint == Endpoint.PEER) {
            problem = "This path is for the other nodes of this cluster.";
        } else if (authorization(context) != null) {
            problem = "The user, password or token was not accepted.";
        } else {
            problem = access.hasUsers() ? "This server needs a user and password." : "This server needs a token.";
        }
        return new ApiException(ApiException.UNAUTHORIZED, problem);
    }
}
