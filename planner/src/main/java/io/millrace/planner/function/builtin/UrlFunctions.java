package io.millrace.planner.function.builtin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Functions of URLs. Nothing here uses the network. */
public final class UrlFunctions {
    private UrlFunctions() {}

    private static URI parse(String url) {
        try {
            return new URI(url);
        } catch (URISyntaxException malformed) {
            throw new EvaluationException(EvaluationException.quote(url) + " is not a URL: " + malformed.getReason());
        }
    }

    @SqlFunction(
            name = "URL_EXTRACT_PROTOCOL",
            doc = "The scheme.",
            example = "URL_EXTRACT_PROTOCOL('https://example.com')",
            result = "https")
    public static @Nullable String protocol(String url) {
        return parse(url).getScheme();
    }

    @SqlFunction(
            name = "URL_EXTRACT_HOST",
            doc = "The host.",
            example = "URL_EXTRACT_HOST('https://example.com:81/a')",
            result = "example.com")
    public static @Nullable String host(String url) {
        return parse(url).getHost();
    }

    @SqlFunction(
            name = "URL_EXTRACT_PORT",
            doc = "The port, if it is written out.",
            example = "URL_EXTRACT_PORT('https://example.com:81/a')",
            result = "81")
    public static @Nullable Integer port(String url) {
        int port = parse(url).getPort();
        return port < 0 ? null : port;
    }

    @SqlFunction(
            name = "URL_EXTRACT_PATH",
            doc = "The path, decoded.",
            example = "URL_EXTRACT_PATH('https://example.com/a%20b?c')",
            result = "/a b")
    public static @Nullable String path(String url) {
        return parse(url).getPath();
    }

    @SqlFunction(
            name = "URL_EXTRACT_QUERY",
            doc = "The query, decoded.",
            example = "URL_EXTRACT_QUERY('/a?b=1&c=2#d')",
            result = "b=1&c=2")
    public static @Nullable String query(String url) {
        return parse(url).getQuery();
    }

    @SqlFunction(
            name = "URL_EXTRACT_FRAGMENT",
            doc = "The fragment, decoded.",
            example = "URL_EXTRACT_FRAGMENT('/a?b=1#top')",
            result = "top")
    public static @Nullable String fragment(String url) {
        return parse(url).getFragment();
    }

    @SqlFunction(
            name = "URL_EXTRACT_PARAMETER",
            doc = "The first value of a query parameter, decoded. A name without a value gives empty text.",
            example = "URL_EXTRACT_PARAMETER('/a?q=x%26y&r=2', 'q')",
            result = "x&y")
    public static @Nullable String parameter(String url, String name) {
        String query = parse(url).getRawQuery();
        for (String parameter : query == null ? List.<String>of() : StringFunctions.split(query, "&")) {
            int equals = parameter.indexOf('=');
            if (percentDecoded(equals < 0 ? parameter : parameter.substring(0, equals))
                    .equals(name)) {
                return equals < 0 ? "" : percentDecoded(parameter.substring(equals + 1));
            }
        }
        return null;
    }

    /** Leaves a plus sign as it is. */
    private static String percentDecoded(String text) {
        return decode(text.replace("+", "%2B"));
    }

    @SqlFunction(
            name = "URL_ENCODE_PARAM",
            doc = "Encodes text for a form or query, in UTF-8.",
            example = "URL_ENCODE_PARAM('a b&c')",
            result = "a+b%26c")
    public static String encode(String text) {
        Limits.length(text.length());
        return URLEncoder.encode(text, UTF_8);
    }

    @SqlFunction(
            name = "URL_DECODE_PARAM",
            doc = "Undoes URL_ENCODE_PARAM.",
            example = "URL_DECODE_PARAM('a+b%26c')",
            result = "a b&c")
    public static String decode(String text) {
        return URLDecoder.decode(text, UTF_8);
    }
}
