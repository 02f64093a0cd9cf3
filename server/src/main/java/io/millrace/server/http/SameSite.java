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

/**
 * Keeps a page of another site, open in a user's browser, from using the server, unless that site has been allowed.
 * Other clients send no Origin.
 */
final class SameSite {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d+){3}|\\[::1]");

    private final List<String> allowed;
    private final boolean loopbackOnly;

    /** @param loopbackOnly whether the server listens on loopback alone */
    SameSite(Settings settings, boolean loopbackOnly) {
        this.allowed = Arrays.stream(
                        settings.get(Setting.ALLOWED_ORIGINS).orElse("").split(",", -1))
                .map(String::strip)
                .filter(origin -> !origin.isEmpty())
                .toList();
        this.loopbackOnly = loopbackOnly;
    }

    /** Throws to refuse. Returns false if this was a browser's question about a request to come, and is answered. */
    boolean admits(HttpServerRequest request) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin == null || isOwn(origin, request.authority())) {
            return true;
        }
        if (!allowed.contains("*") && allowed.stream().noneMatch(origin::equalsIgnoreCase)) {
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
        if (request.getHeader(HttpHeaders.ORIGIN) == null
                && (!isOwn(request.authority()) || (site != null && site.endsWith("-site")))) {
            throw refusal();
        }
    }

    private static ApiException refusal() {
        return new ApiException(
                ApiException.FORBIDDEN,
                "Requests from the pages of other sites are refused, unless " + Setting.ALLOWED_ORIGINS.key()
                        + " lists them.");
    }

    private boolean isOwn(String origin, HostAndPort asked) {
        if (!isOwn(asked)) {
            return false;
        }
        String authority = asked.host() + (asked.port() < 0 ? "" : ":" + asked.port());
        return origin.equalsIgnoreCase("http://" + authority) || origin.equalsIgnoreCase("https://" + authority);
    }

    /** Another site can point its own name at this machine, and then agrees with the Host header. */
    private boolean isOwn(HostAndPort asked) {
        return asked != null && (!loopbackOnly || LOOPBACK.matcher(asked.host()).matches());
    }
}
