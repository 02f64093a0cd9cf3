package io.millrace.runtime.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Reaches a registry by ksqlDB's settings. It stays with the last URL that answered, and follows no redirects. */
public final class HttpTransport implements Transport {
    public static final String PREFIX = "ksql.schema.registry.";
    public static final String URL = PREFIX + "url";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** The URL has no password, so it may be shown. */
    private record Server(String url, Map<String, String> headers) {}

    private final List<Server> servers;
    private final HttpClient client;
    private volatile int preferred;

    /**
     * @param all a node's settings, with {@link #URL} among them
     * @throws SqlException if one is wrong
     */
    public HttpTransport(Map<String, String> all) {
        Map<String, String> settings = new HashMap<>();
        all.forEach((name, value) -> {
            if (name.startsWith(PREFIX) && !value.isEmpty()) {
                settings.put(name.substring(PREFIX.length()), value);
            }
        });
        servers = Arrays.stream(settings.getOrDefault("url", "").split(",", -1))
                .map(url -> server(url.strip(), settings))
                .toList();
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT.dividedBy(2));
        if (settings.keySet().stream().anyMatch(name -> name.startsWith("ssl."))) {
            builder.sslContext(tls(settings));
        }
        client = builder.build();
    }

    private static Server server(String url, Map<String, String> settings) {
        URI uri;
        try {
            uri = HttpRequest.newBuilder(URI.create(url)).build().uri();
        } catch (IllegalArgumentException e) {
            throw invalid("url", "addresses such as https://registry:8081, separated by commas");
        }
        Map<String, String> headers =
                new HashMap<>(Map.of("Content-Type", CONTENT_TYPE, "Accept", CONTENT_TYPE + ", application/json"));
        String user = switch (settings.getOrDefault("basic.auth.credentials.source", "")) {
            case "USER_INFO" -> required("basic.auth.user.info", settings);
            case "URL" -> uri.getUserInfo();
            case "" -> settings.getOrDefault("basic.auth.user.info", uri.getUserInfo());
            default -> throw invalid("basic.auth.credentials.source", "USER_INFO or URL");
        };
        if (user != null) {
            headers.put("Authorization", "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)));
        }
        if (!settings.getOrDefault("bearer.auth.credentials.source", "STATIC_TOKEN")
                .equals("STATIC_TOKEN")) {
            throw invalid("bearer.auth.credentials.source", "STATIC_TOKEN");
        }
        header("bearer.auth.token", settings).ifPresent(token -> headers.put("Authorization", "Bearer " + token));
        header("bearer.auth.logical.cluster", settings).ifPresent(id -> headers.put("target-sr-cluster", id));
        header("bearer.auth.identity.pool.id", settings).ifPresent(id -> headers.put("Confluent-Identity-Pool-Id", id));
        String port = uri.getPort() < 0 ? "" : ":" + uri.getPort();
        return new Server(
                uri.getScheme() + "://" + uri.getHost() + port
                        + uri.getRawPath().replaceFirst("/+$", ""),
                headers);
    }

    private static String required(String name, Map<String, String> settings) {
        return Optional.ofNullable(settings.get(name)).orElseThrow(() -> invalid(name, "given"));
    }

    private static Optional<String> header(String name, Map<String, String> settings) {
        if (!settings.getOrDefault(name, "").matches("\\p{Print}*")) {
            throw invalid(name, "one line of ASCII");
        }
        return Optional.ofNullable(settings.get(name));
    }

    /** Kafka's client reads these settings, so every kind of store that works for Kafka works here. */
    private static SSLContext tls(Map<String, String> settings) {
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(new AbstractConfig(new ConfigDef().withClientSslSupport(), settings, false).values());
            return factory.sslContext();
        } catch (KafkaException e) {
            throw SqlException.of(ErrorCode.INVALID_SETTING)
                    .because("the settings %sssl.* cannot be used: %s", PREFIX, e.getMessage());
        }
    }

    /** Never shows the value, which may hold a password. */
    private static SqlException invalid(String name, String expected) {
        return SqlException.of(ErrorCode.INVALID_SETTING)
                .because("the setting %s%s must be %s", PREFIX, name, expected);
    }

    @Override
    public Reply call(String method, String target, @Nullable JsonNode body) {
        List<String> problems = new ArrayList<>();
        int first = preferred;
        for (int step = 0; step < servers.size(); step++) {
            int index = (first + step) % servers.size();
            Server server = servers.get(index);
            try {
                Reply reply = send(server, method, target, body);
                if (reply.status() < 500) {
                    preferred = index;
                    return reply;
                }
                problems.add(server.url + " answered " + reply.status());
            } catch (ExecutionException e) {
                problems.add(server.url + ": "
                        + (e.getCause() instanceof java.net.ConnectException ? "no connection" : e.getCause()));
            } catch (TimeoutException e) {
                problems.add(server.url + " did not answer in time");
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                problems.add("the server is shutting down");
            }
        }
        throw SqlException.of(ErrorCode.UNAVAILABLE)
                .because("cannot reach the schema registry: %s", String.join("; ", problems));
    }

    private Reply send(Server server, String method, String target, @Nullable JsonNode body)
            throws ExecutionException, TimeoutException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server.url + target))
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(body.toString()));
        server.headers.forEach(request::header);
        // A request's own timeout ends with the reply's headers.
        CompletableFuture<HttpResponse<byte[]>> exchange =
                client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        try {
            HttpResponse<byte[]> response = exchange.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            return new Reply(response.statusCode(), parse(response.body()));
        } finally {
            exchange.cancel(true);
        }
    }

    private static JsonNode parse(byte[] body) {
        try {
            return JSON.readTree(body);
        } catch (IOException notJson) {
            return MissingNode.getInstance();
        }
    }
}
