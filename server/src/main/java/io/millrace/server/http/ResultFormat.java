package io.millrace.server.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.MIMEHeader;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Locale;

/** How a series of JSON values is framed in a reply. */
enum ResultFormat {
    /** One value to a line. */
    DELIMITED("application/vnd.ksqlapi.delimited.v1"),
    /** One array, with no line breaks. */
    ARRAY(Json.MEDIA_TYPE),
    /** One array with an element to a line, each wrapped in an object that says what it is. */
    ENVELOPED("application/vnd.ksql.v1+json"),
    /** The same, with each row as a Protobuf message in base64. */
    PROTOBUF("application/vnd.ksql.v1+protobuf"),
    /** Server-sent events. */
    EVENTS("text/event-stream");

    private final String mediaType;

    ResultFormat(String mediaType) {
        this.mediaType = mediaType;
    }

    String mediaType() {
        return mediaType;
    }

    /**
     * The format that the request's Accept header prefers.
     *
     * @param offered a wildcard gets the first
     */
    static ResultFormat negotiate(RoutingContext context, ResultFormat unasked, List<ResultFormat> offered) {
        HttpServerRequest request = context.request();
        String header = request.getHeader(HttpHeaders.ACCEPT);
        if (header == null || header.isBlank()) {
            return unasked;
        }
        for (MIMEHeader accepted : context.parsedHeaders().accept()) { // Sorted by weight.
            String wanted = accepted.value().strip().toLowerCase(Locale.ROOT);
            for (ResultFormat format : offered) {
                if (accepted.weight() > 0
                        && List.of(format.mediaType, "*/*", "application/*").contains(wanted)) {
                    return format;
                }
            }
        }
        throw new ApiException(
                ApiException.NOT_ACCEPTABLE,
                "The Accept header must allow one of "
                        + offered.stream().map(ResultFormat::mediaType).toList() + ".");
    }
}
