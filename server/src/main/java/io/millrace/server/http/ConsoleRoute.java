package io.millrace.server.http;

import io.millrace.server.entity.Fields;
import io.millrace.server.row.JsonText;
import io.millrace.sql.Keywords;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the web console. Its policy lets a page load nothing from elsewhere, and run no script but these. */
final class ConsoleRoute implements Handler<RoutingContext> {
    static final String PATH = "/ui";

    private static final String OWN = "/io/millrace/server/console/";
    private static final String CODEMIRROR = "/META-INF/resources/webjars/codemirror/5.65.16/";
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> LIBRARIES = Map.of(
            "codemirror.js", CODEMIRROR + "lib/codemirror.js",
            "codemirror.css", CODEMIRROR + "lib/codemirror.css",
            "sql.js", CODEMIRROR + "mode/sql/sql.js",
            "show-hint.js", CODEMIRROR + "addon/hint/show-hint.js",
            "show-hint.css", CODEMIRROR + "addon/hint/show-hint.css",
            "uplot.js", UPLOT + "uPlot.iife.min.js",
            "uplot.css", UPLOT + "uPlot.min.css");
    private static final Map<String, String> MEDIA_TYPES = Map.of(
            "html",
            "text/html",
            "css",
            "text/css",
            "js",
            "text/javascript",
            "svg",
            "image/svg+xml",
            "json",
            "application/json");
    private static final Pattern FILE = Pattern.compile("[a-z-]+\\.([a-z]+)");
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private final Executor blocking;

    ConsoleRoute(Executor blocking) {
        this.blocking = blocking;
    }

    @Override
    public void handle(RoutingContext context) {
        String path = context.normalizedPath();
        if (path.equals(PATH)) {
            context.response()
                    .setStatusCode(307)
                    .putHeader(HttpHeaders.LOCATION, "ui/")
                    .end();
            return;
        }
        Matcher file = FILE.matcher(path.equals(PATH + "/") ? "index.html" : path.substring(PATH.length() + 1));
        String mediaType = file.matches() ? MEDIA_TYPES.get(file.group(1)) : null;
        if (mediaType == null) {
            context.next();
            return;
        }
        Future.fromCompletionStage(
                        CompletableFuture.supplyAsync(() -> read(file.group()), blocking),
                        context.vertx().getOrCreateContext())
                .onComplete(
                        content -> content.ifPresentOrElse(
                                bytes -> context.response()
                                        .putHeader(HttpHeaders.CONTENT_TYPE, mediaType + "; charset=utf-8")
                                        .putHeader(HttpHeaders.CACHE_CONTROL, "no-cache")
                                        .putHeader("Content-Security-Policy", POLICY)
                                        .putHeader("X-Content-Type-Options", "nosniff")
                                        .end(Buffer.buffer(bytes)),
                                context::next),
                        context::fail);
    }

    private static Optional<byte[]> read(String name) {
        if (name.equals("keywords.json")) {
            return Optional.of(JsonText.bytes(Fields.texts(Keywords.all())));
        }
        try (InputStream in = ConsoleRoute.class.getResourceAsStream(LIBRARIES.getOrDefault(name, OWN + name))) {
            return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
