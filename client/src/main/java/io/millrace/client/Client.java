package io.millrace.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;

/**
 * A server's HTTP API. Every method throws {@link Refusal} for an error that the server sent and {@link Failure} when
 * there is no answer. Interrupting a call abandons its request.
 */
public final class Client {
    public static final String DEFAULT_URL = "http://127.0.0.1:8088";

    private static final String JSON = "application/json";
    private static final String DELIMITED = "application/vnd.ksqlapi.delimited.v1";
    private static final String ENVELOPED = "application/vnd.ksql.v1+json";
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_PORT = 65_535;
    private static final int MAX_ERROR_BYTES = 16 << 20;

    private final String url;
    private final Credentials credentials;
    private final HttpClient http;

    /**
     * Makes no connection yet.
     *
     * @param url with or without {@code http://}
     * @throws IllegalArgumentException if it is not the URL of a server
     */
    public Client(String url) {
        this(url, Credentials.NONE);
    }

    public Client(String url, Credentials credentials) {
        this.url = normalize(url);
        this.credentials = credentials;
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
        credentials.tls().ifPresent(tls -> builder.sslContext(tls.context()));
        this.http = builder.build();
    }

    /** Throws {@link IllegalArgumentException} if it is not the URL of a server. */
    public static String normalize(String url) {
        String advice = "'" + url.replaceFirst("[^/]*@", "...@") + "' is not a server URL such as " + DEFAULT_URL;
        try {
            URI uri = new URI(url.contains("://") ? url : "http://" + url);
            if (!List.of("http", "https")
                            .contains(String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT))
                    || uri.getHost() == null
                    || uri.getPort() > MAX_PORT
                    || uri.getUserInfo() != null
                    || uri.getQuery() != null
                    || uri.getFragment() != null) {
                throw new IllegalArgumentException(advice);
            }
            return uri.toString().replaceFirst("/+$", "");
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(advice, e);
        }
    }

    public String url() {
        return url;
    }

    /** Another server, with the same credentials. */
    public Client at(String otherUrl) {
        return new Client(otherUrl, credentials);
    }

    public JsonNode info() throws InterruptedException {
        return call(get("/info")).path("KsqlServerInfo");
    }

    /** Runs any statements but SELECT and PRINT, and returns their entities. */
    public List<JsonNode> execute(String sql, Session session) throws InterruptedException {
        return entities(statements("ksql", sql, session));
    }

    /** Gives up, with a {@link Failure}, if no answer comes in time. */
    public List<JsonNode> execute(String sql, Session session, Duration patience) throws InterruptedException {
        return entities(HttpRequest.newBuilder(statements("ksql", sql, session), (name, value) -> true)
                .timeout(patience)
                .build());
    }

    /** Has the server check statements against a copy of its catalog, and run none of them. */
    public void rehearse(String sql, Session session) throws InterruptedException {
        entities(statements("dryRun", sql, session));
    }

    private HttpRequest statements(String field, String sql, Session session) {
        return post(
                "/ksql", JSON, body(field, sql, "streamsProperties", session).toString());
    }

    private List<JsonNode> entities(HttpRequest request) throws InterruptedException {
        JsonNode entities = call(request);
        if (!entities.isArray()) {
            throw notAServer(200);
        }
        return entities.valueStream().toList();
    }

    /** Starts a SELECT. */
    public QueryResult query(String sql, Session session) throws InterruptedException {
        return query(sql, List.of(), session);
    }

    /** With values for {@code $1}, {@code $2} and so on. */
    QueryResult query(String sql, List<JsonNode> parameters, Session session) throws InterruptedException {
        ObjectNode request = body("sql", sql, "properties", session);
        if (!parameters.isEmpty()) {
            request.putArray("parameters").addAll(parameters);
        }
        return result(stream("/query-stream", request, ENVELOPED, QueryResult::decode));
    }

    /** Starts a push query from the beginning: the result as it stands, and then its changes. */
    public QueryResult changes(String sql, Session session) throws InterruptedException {
        return result(
                stream("/changes", body("sql", sql, "properties", session), DELIMITED, QueryResult::decodeChanges));
    }

    private QueryResult result(Feed<QueryResult.Row> rows) throws InterruptedException {
        try {
            QueryResult.Row header = rows.next();
            if (header == null) {
                throw notAServer(200);
            }
            return QueryResult.of(header, rows);
        } catch (InterruptedException | RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    /** Starts a PRINT. */
    public Feed<String> print(String sql, Session session) throws InterruptedException {
        return stream("/query-stream", body("sql", sql, "properties", session), DELIMITED, (body, lines) -> {
            BufferedReader reader = new BufferedReader(new InputStreamReader(body, UTF_8));
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                if (line.startsWith("{\"@type\"")) {
                    throw new Refusal(Json.parse(line));
                }
                lines.accept(line);
            }
        });
    }

    /**
     * Writes rows in order, matching fields to columns as the JSON format does.
     *
     * @param target a stream or table, as SQL would name it
     * @param rows one JSON object each, with no line break
     */
    public Receipt insert(String target, List<String> rows) throws InterruptedException {
        String first = Json.object()
                .put("target", target)
                .put("matching", "json")
                .put("acks", "latest")
                .toString();
        HttpRequest request = post("/inserts-stream", DELIMITED, first + "\n" + String.join("\n", rows) + "\n");
        int written = 0;
        String problem = null;
        int refusedRow = -1;
        try (InputStream body = open(request);
                BufferedReader acks = new BufferedReader(new InputStreamReader(body, UTF_8))) {
            for (String line = acks.readLine(); line != null; line = acks.readLine()) {
                JsonNode ack = Json.parse(line);
                if (ack.path("status").asText().equals("ok")) {
                    written = ack.path("seq").asInt() + 1;
                } else if (problem == null) {
                    problem = new Refusal(ack).reason();
                    // After a fault of the server's own, such as a timeout, the row may yet be written.
                    refusedRow = ack.path("error_code").asInt() / 10_000 == 4
                            ? ack.path("seq").asInt(-1)
                            : -1;
                }
            }
        } catch (IOException e) {
            problem = problem == null ? unanswered(e).getMessage() : problem;
        }
        if (problem == null && written < rows.size()) {
            problem = "The server at " + url + " ended its reply early.";
        }
        return new Receipt(written, problem, refusedRow);
    }

    private <T> Feed<T> stream(String path, ObjectNode request, String format, Feed.Decoder<T> decoder)
            throws InterruptedException {
        try {
            InputStream body = open(post(path, format, request.toString()));
            return new Feed<>(body, decoder, this::unanswered);
        } catch (IOException e) {
            throw unanswered(e);
        }
    }

    private InputStream open(HttpRequest request) throws IOException, InterruptedException {
        HttpResponse<InputStream> response = send(request, BodyHandlers.ofInputStream());
        if (response.statusCode() == 200) {
            return response.body();
        }
        try (InputStream body = response.body()) {
            throw refusal(response.statusCode(), new String(body.readNBytes(MAX_ERROR_BYTES), UTF_8));
        }
    }

    private JsonNode call(HttpRequest request) throws InterruptedException {
        try {
            HttpResponse<String> response = send(request, BodyHandlers.ofString(UTF_8));
            if (response.statusCode() != 200) {
                throw refusal(response.statusCode(), response.body());
            }
            return Json.parse(response.body());
        } catch (JsonProcessingException e) {
            throw notAServer(200);
        } catch (IOException e) {
            throw unanswered(e);
        }
    }

    private <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
            throws IOException, InterruptedException {
        try {
            return http.send(request, handler);
        } catch (ConnectException | HttpConnectTimeoutException e) {
            throw new Failure("Cannot reach a server at " + url + ". Is 'millrace server' running there?", e);
        } catch (SSLHandshakeException e) {
            throw new Failure(
                    "TLS with " + url + " failed: " + e.getMessage()
                            + ". Check that each end trusts the other's certificate.",
                    e);
        }
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path));
        credentials.authorization().ifPresent(value -> request.header("Authorization", value));
        return request;
    }

    private HttpRequest get(String path) {
        return request(path).timeout(CONNECT_TIMEOUT).build();
    }

    private HttpRequest post(String path, String accept, String body) {
        return request(path)
                .header("Accept", accept)
                .header("Content-Type", JSON)
                .POST(HttpRequest.BodyPublishers.ofString(body, UTF_8))
                .build();
    }

    private static ObjectNode body(String sqlField, String sql, String propertiesField, Session session) {
        ObjectNode body = Json.object().put(sqlField, sql);
        body.set(propertiesField, object(session.properties()));
        body.set("sessionVariables", object(session.variables()));
        return body;
    }

    private static ObjectNode object(Map<String, String> entries) {
        ObjectNode object = Json.object();
        entries.forEach(object::put);
        return object;
    }

    private Failure refusal(int status, String body) {
        try {
            JsonNode error = Json.parse(body);
            return error.has("error_code") ? new Refusal(error) : notAServer(status);
        } catch (IOException e) {
            return notAServer(status);
        }
    }

    private Failure notAServer(int status) {
        return new Failure("The answer from " + url + " (HTTP " + status + ") is not Millrace's. Check the URL.");
    }

    private Failure unanswered(IOException cause) {
        String detail = cause instanceof JsonProcessingException ? "the reply broke off" : cause.getMessage();
        boolean hungUp = url.startsWith("http:") && String.valueOf(detail).contains("received no bytes");
        return new Failure(
                "Lost the connection to " + url + (detail == null ? "." : " (" + detail + ").")
                        + (hungUp ? " If the server uses TLS, start the URL with https://." : ""),
                cause);
    }
}
