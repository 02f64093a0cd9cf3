package io.millrace.runtime.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.planner.Action;
import io.millrace.planner.Action.Connector;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.sql.Secrets;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.io.Reader;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The REST API of Kafka Connect. Its methods block, and fail with a {@link SqlException}. */
public final class Connect {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int BAD_REQUEST = 400;
    private static final int UNAUTHORIZED = 401;
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;
    private static final int MAX_MESSAGE_CHARS = 4_000;
    private static final Duration REBALANCE_PAUSE = Duration.ofMillis(250);

    /** A class of its own, so that a server without connectors has no thread for it. */
    private static final class Shared {
        static final HttpClient HTTP =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    private final String url;
    private final Duration timeout;
    private final @Nullable String authorization;

    /** Reads the credentials anew, so that they can be changed while the server runs. */
    public Connect(Settings settings) {
        url = settings.get(Setting.CONNECT_URL)
                .filter(given -> !given.isEmpty())
                .orElseThrow(() -> SqlException.of(ErrorCode.NOT_SUPPORTED)
                        .because("connectors run in Kafka Connect, and this server knows of none")
                        .hint("Start it with -D %s=http://HOST:8083.", Setting.CONNECT_URL.key()))
                .replaceFirst("/+$", "");
        timeout = Duration.ofMillis(Math.min(
                Integer.MAX_VALUE,
                Long.parseLong(settings.get(Setting.CONNECT_TIMEOUT_MILLIS).orElseThrow())));
        authorization = settings.is(Setting.CONNECT_CREDENTIALS_SOURCE, "file")
                ? basic(settings.get(Setting.CONNECT_CREDENTIALS_FILE).orElseThrow())
                : null;
    }

    private static String basic(String file) {
        Properties credentials = new Properties();
        try (Reader in = Files.newBufferedReader(Path.of(file), UTF_8)) {
            credentials.load(in);
        } catch (IOException | IllegalArgumentException e) {
            throw badCredentials(file, "cannot be read").causedBy(e);
        }
        String user = credentials.getProperty("username");
        String password = credentials.getProperty("password");
        if (user == null || password == null) {
            throw badCredentials(file, "lacks a username or a password");
        }
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    private static SqlException badCredentials(String file, String problem) {
        return SqlException.of(ErrorCode.UNAVAILABLE)
                .because("the file '%s', which %s names, %s", file, Setting.CONNECT_CREDENTIALS_FILE.key(), problem)
                .hint("It needs the lines username=NAME and password=PASSWORD.");
    }

    /** Makes the change that the action asks for, if any. Returns what is to be reported. */
    public Action perform(Connector action) {
        try {
            return switch (action.verb()) {
                case CREATE -> {
                    JsonNode made =
                            call("POST", "/connectors", Map.of("name", action.name(), "config", action.config()));
                    yield new Connector(
                            action.verb(),
                            action.name(),
                            made.path("type").asText(action.type()),
                            action.config(),
                            action.conditional());
                }
                case DROP -> {
                    call("DELETE", pathOf(action.name()), null);
                    yield action;
                }
                case DESCRIBE, LIST, LIST_PLUGINS -> action;
            };
        } catch (ConnectRefusal refusal) {
            boolean creates = action.verb() == Connector.Verb.CREATE;
            if (action.conditional() && (creates ? isTaken(refusal) : refusal.status() == NOT_FOUND)) {
                return new Action.Warn(
                        "Connector '" + action.name() + (creates ? "' already exists." : "' does not exist."));
            }
            throw explained(
                    new ConnectRefusal(
                            refusal.status(), Secrets.maskIn(String.valueOf(refusal.getMessage()), action.config())),
                    creates ? null : action.name());
        }
    }

    /** By name, each with its {@code status} and its {@code info}. */
    public JsonNode connectors() {
        return read("/connectors?expand=status&expand=info", null);
    }

    public JsonNode plugins() {
        return read("/connector-plugins", null);
    }

    public JsonNode config(String name) {
        return read(pathOf(name) + "/config", name);
    }

    /** Missing while a new connector has reported none. */
    public JsonNode status(String name) {
        return readIfThere(pathOf(name) + "/status");
    }

    /** Those that it has used so far. A worker may be set not to track them. */
    public List<String> topics(String name) {
        List<String> topics = new ArrayList<>();
        readIfThere(pathOf(name) + "/topics").path(name).path("topics").forEach(topic -> topics.add(topic.asText()));
        return topics.stream().sorted().toList();
    }

    private static String pathOf(String name) {
        return "/connectors/"
                + URLEncoder.encode(name, UTF_8).replace("+", "%20").replace(".", "%2E");
    }

    private JsonNode read(String path, @Nullable String connector) {
        try {
            return call("GET", path, null);
        } catch (ConnectRefusal refusal) {
            throw explained(refusal, connector);
        }
    }

    private JsonNode readIfThere(String path) {
        try {
            return call("GET", path, null);
        } catch (ConnectRefusal refusal) {
            if (refusal.status() >= 500) {
                throw explained(refusal, null);
            }
            return MissingNode.getInstance();
        }
    }

    /** Connect gives the same status for a name that is taken as for workers that are rebalancing. */
    private static boolean isTaken(ConnectRefusal refusal) {
        return refusal.status() == CONFLICT
                && String.valueOf(refusal.getMessage()).contains("already exists");
    }

    private static SqlException explained(ConnectRefusal refusal, @Nullable String connector) {
        if (connector != null && refusal.status() == NOT_FOUND) {
            return SqlException.of(ErrorCode.CONNECTOR_NOT_FOUND)
                    .because("connector '%s' does not exist", connector)
                    .hint("SHOW CONNECTORS lists those that do. A name that is not in upper case needs backticks.")
                    .causedBy(refusal);
        }
        ErrorCode code = isTaken(refusal)
                ? ErrorCode.ALREADY_EXISTS
                : refusal.status() == BAD_REQUEST ? ErrorCode.INVALID_PROPERTY : ErrorCode.UNAVAILABLE;
        SqlException error = SqlException.of(code)
                .because("Kafka Connect answered %d: %s", refusal.status(), String.valueOf(refusal.getMessage()))
                .causedBy(refusal);
        return refusal.status() == UNAUTHORIZED
                ? error.hint("The server's credentials for it are set by %s.", Setting.CONNECT_CREDENTIALS_FILE.key())
                : error;
    }

    private JsonNode call(String method, String path, @Nullable Object body) throws ConnectRefusal {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        while (true) {
            HttpResponse<String> response = send(method, path, body, deadlineNanos);
            JsonNode answer = parsed(response.body());
            if (response.statusCode() / 100 == 2) {
                if (answer.isMissingNode() && !method.equals("DELETE")) {
                    throw SqlException.of(ErrorCode.UNAVAILABLE)
                            .because("what answers at %s is not Kafka Connect", url);
                }
                return answer;
            }
            String message = answer.path("message").asText(response.body()).strip();
            ConnectRefusal refusal = new ConnectRefusal(
                    response.statusCode(), message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS)));
            if (refusal.status() != CONFLICT
                    || isTaken(refusal)
                    || deadlineNanos - System.nanoTime() < 2 * REBALANCE_PAUSE.toNanos()) {
                throw refusal;
            }
            LockSupport.parkNanos(REBALANCE_PAUSE.toNanos());
        }
    }

    private static JsonNode parsed(String body) {
        try {
            return JSON.readTree(body);
        } catch (JsonProcessingException notJson) {
            return MissingNode.getInstance();
        }
    }

    private HttpResponse<String> send(String method, String path, @Nullable Object body, long deadlineNanos) {
        try {
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                    .header("Accept", "application/json")
                    .header("Content-Type", "application/json")
                    .method(
                            method,
                            body == null
                                    ? HttpRequest.BodyPublishers.noBody()
                                    : HttpRequest.BodyPublishers.ofString(
                                            JSON.valueToTree(body).toString(), UTF_8));
            if (authorization != null) {
                request.header("Authorization", authorization);
            }
            CompletableFuture<HttpResponse<String>> reply =
                    Shared.HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
            try {
                return reply.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            } finally {
                reply.cancel(true);
            }
        } catch (TimeoutException e) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("Kafka Connect at %s did not answer within %d ms", url, timeout.toMillis())
                    .hint(
                            "It may yet act; SHOW CONNECTORS tells. %s sets the limit.",
                            Setting.CONNECT_TIMEOUT_MILLIS.key())
                    .causedBy(e);
        } catch (ExecutionException | IllegalArgumentException e) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("Kafka Connect at %s cannot be reached: %s", url, Brokers.cause(e))
                    .hint("%s says where it is.", Setting.CONNECT_URL.key())
                    .causedBy(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("the server is stopping")
                    .causedBy(e);
        }
    }
}
