package io.millrace.server.http;

import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.HostAndPort;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a page of another site, open in a user's browser, from using the server, unless that site has been allowed.
 * Other clients send no Origin.
 */
final class SameSite {
    /** Hosts that a browser does not look up. */
    private static final Pattern ADDRESS = Pattern.compile("(?i)localhost|\\d+(\\.\\d+){3}|\\[.+]");

    private final List<String> allowed;
    private final boolean authenticates;

    SameSite(Settings settings, boolean authenticates) {
        this.allowed = Arrays.stream(
                        settings.get(Setting.ALLOWED_ORIGINS).orElse("").split(",", -1))
                .map(String::strip)
                .filter(origin -> !origin.isEmpty())
                .toList();
        this.authenticates = authenticates;
    }

    /** Throws to refuse. Returns false if this was a browser's question about a request to come, and is answered. */
    boolean admits(HttpServerRequest request) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin == null || isOwn(origin, request.authority())) {
            return true;
        }
        if (!isAllowed(origin)) {
            throw refusal();
        }
        HttpServerResponse response = request.response()
                .putHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN, origin)
                .putHeader(HttpHeaders.VARY, HttpHeaders.ORIGIN);
        if (!request.method().equals(HttpMethod.OPTIONS)) {
            return true;
        }
        response.putHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_METHODS, "GET, POST")
                .putHeader(
                        HttpHeaders.ACCESS_CONTROL_ALLOW_HEADERS, "Accept, Authorization, Content-Type, Last-Event-ID")
                .setStatusCode(204)
                .end();
        return false;
    }

    /**
     * For a GET that runs a query. A browser names no Origin there for a link or an image, or if it takes the server for
     * the page's own site.
     */
    void requireOwnPage(HttpServerRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        HostAndPort asked = request.authority();
        boolean trusted = isOwn(asked) || originsOf(asked).anyMatch(this::isAllowed);
        if (request.getHeader(HttpHeaders.ORIGIN) == null && (!trusted || (site != null && site.endsWith("-site")))) {
            throw refusal();
        }
    }

    private static ApiException refusal() {
        return new ApiException(
                ApiException.FORBIDDEN,
                "This request may come from a page of another site. If it is yours, or is this server's own name, list it in "
                        + Setting.ALLOWED_ORIGINS.key() + ".");
    }

    private boolean isAllowed(String origin) {
        return allowed.contains("*") || allowed.stream().anyMatch(origin::equalsIgnoreCase);
    }

    private boolean isOwn(String origin, @Nullable HostAndPort asked) {
        return isOwn(asked) && originsOf(asked).anyMatch(origin::equalsIgnoreCase);
    }

    /**
     * Another site can point its own name at this machine, and then agrees with the Host header. That gains it nothing
     * where clients sign in, since a browser keeps credentials by name.
     */
    private boolean isOwn(@Nullable HostAndPort asked) {
        return asked != null && (authenticates || ADDRESS.matcher(asked.host()).matches());
    }

    /** A proxy may have added or removed TLS. */
    private static Stream<String> originsOf(@Nullable HostAndPort asked) {
        return asked == null
                ? Stream.empty()
                : Stream.of("http://", "https://")
                        .map(scheme -> scheme + asked.host() + (asked.port() < 0 ? "" : ":" + asked.port()));
    }
}
