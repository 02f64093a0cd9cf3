package io.millrace.server.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.util.regex.Pattern;

/** Keeps a page of another site, open in a user's browser, from sending statements. Other clients send no Origin. */
final class SameSite {
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d+){3}|\\[::1]");

    private SameSite() {}

    /** @param loopbackOnly whether the server listens on loopback alone */
    static void check(RoutingContext context, boolean loopbackOnly) {
        HttpServerRequest request = context.request();
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin != null && !isOwn(origin, request.authority(), loopbackOnly)) {
            throw new ApiException(ApiException.FORBIDDEN, "Requests from the pages of other sites are refused.");
        }
        context.next();
    }

    private static boolean isOwn(String origin, HostAndPort asked, boolean loopbackOnly) {
        // Another site can point its own name at this machine, and then agrees with the Host header.
        if (asked == null || (loopbackOnly && !LOOPBACK.matcher(asked.host()).matches())) {
            return false;
        }
        String authority = asked.host() + (asked.port() < 0 ? "" : ":" + asked.port());
        return origin.equalsIgnoreCase("http://" + authority) || origin.equalsIgnoreCase("https://" + authority);
    }
}
