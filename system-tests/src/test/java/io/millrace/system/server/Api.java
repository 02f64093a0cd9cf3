package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A node's HTTP API, spoken directly so that tests see the bytes. The headers go with every request. */
record Api(String url, HttpClient http, Map<String, String> always) {
    static final String DELIMITED = "application/vnd.ksqlapi.delimited.v1";
    static final String ARRAY = "application/json";
    static final String ENVELOPED = "application/vnd.ksql.v1+json";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Api(String url) {
        this(url, HTTP, Map.of());
    }

    record Reply(int status, String contentType, String body) {
        JsonNode json() {
            return parse(body);
        }

        int errorCode() {
            assertThat(json().path("error_code").asInt() / 100).as(body).isEqualTo(status);
            return json().path("error_code").asInt();
        }
    }

    /** A streamed reply, by lines. */
    record Feed(InputStream body, BufferedReader lines) implements AutoCloseable {
        /** Null at the end. */
        String next() throws IOException {
            return lines.readLine();
        }

        @Override
        public void close() throws IOException {
            body.close();
        }
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new AssertionError("not JSON: " + json, e);
        }
    }

    static String json(Map<String, ?> fields) {
        return JSON.valueToTree(fields).toString();
    }

    Reply get(String path) {
        return reply(to(path).build());
    }

    /** @param headers names and values in turn */
    Reply post(String path, String body, String... headers) {
        return reply(request(path, body, headers));
    }

    Reply call(String method, String path, String body) {
        return reply(to(path).method(method, HttpRequest.BodyPublishers.ofString(body, UTF_8))
                .build());
    }

    Reply tryKsql(String sql) {
        return post("/ksql", json(Map.of("ksql", sql)));
    }

    /** The entities of a script that must succeed. */
    JsonNode ksql(String sql) {
        Reply reply = tryKsql(sql);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return reply.json();
    }

    /** Runs a script that ends by starting a query, and returns its id. */
    String startQuery(String sql) {
        JsonNode entities = ksql(sql);
        return entities.get(entities.size() - 1).at("/commandStatus/queryId").asText();
    }

    Reply query(String sql, String accept) {
        return post("/query-stream", json(Map.of("sql", sql)), "Accept", accept);
    }

    /** The rows of a pull query, each a JSON array. */
    List<String> rows(String sql) {
        Reply reply = query(sql, DELIMITED);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        List<String> rows = reply.body().lines().skip(1).toList();
        assertThat(rows).allMatch(row -> row.startsWith("["));
        return rows;
    }

    void awaitRows(String sql, String... expected) {
        Eventually.holds(() -> assertThat(rows(sql)).containsExactlyInAnyOrder(expected));
    }

    Feed push(String sql, String accept) {
        return push(sql, Map.of(), accept);
    }

    Feed push(String sql, Map<String, String> properties, String accept) {
        return feed(request("/query-stream", json(Map.of("sql", sql, "properties", properties)), "Accept", accept));
    }

    Feed changes(String token, Map<String, ?> body) {
        return feed(request("/changes" + (token.isEmpty() ? "" : "?token=" + token), json(body)));
    }

    /** A GET whose reply is streamed. The headers are names and values in turn. */
    Feed open(String path, String... headers) {
        HttpRequest.Builder request = to(path);
        return feed((headers.length == 0 ? request : request.headers(headers)).build());
    }

    static String encode(String parameter) {
        return URLEncoder.encode(parameter, UTF_8);
    }

    private Feed feed(HttpRequest request) {
        HttpResponse<InputStream> response = send(request, BodyHandlers.ofInputStream());
        assertThat(response.statusCode()).isEqualTo(200);
        return new Feed(response.body(), new BufferedReader(new InputStreamReader(response.body(), UTF_8)));
    }

    void insert(String target, List<String> rows) {
        Reply reply = post("/inserts-stream", json(Map.of("target", target)) + "\n" + String.join("\n", rows));
        assertThat(reply.body().lines().filter(ack -> ack.contains("\"ok\"")).count())
                .as(() -> reply.body().lines().reduce("", (earlier, last) -> last))
                .isEqualTo(rows.size());
    }

    /** Waits until every task of the query has committed all of its input. */
    void awaitCaughtUp(String queryId) {
        Eventually.holds(() -> assertThat(ksql("EXPLAIN " + queryId + ";").findParents("committedOffset"))
                .isNotEmpty()
                .allSatisfy(input -> assertThat(input.path("committedOffset")).isEqualTo(input.path("endOffset"))));
    }

    private HttpRequest.Builder to(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path));
        always.forEach(request::header);
        return request;
    }

    private HttpRequest request(String path, String body, String... headers) {
        HttpRequest.Builder request = to(path).POST(HttpRequest.BodyPublishers.ofString(body, UTF_8));
        return (headers.length == 0 ? request : request.headers(headers)).build();
    }

    private Reply reply(HttpRequest request) {
        HttpResponse<String> response = send(request, BodyHandlers.ofString(UTF_8));
        return new Reply(
                response.statusCode(),
                response.headers().firstValue("Content-Type").orElse(""),
                response.body());
    }

    private <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        return http.sendAsync(request, handler)
                .orTimeout(Eventually.LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }
}
