package io.millrace.system.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Speaks to /ksql and /query, keeping the scale of every number and bounding every wait. */
final class RestClient implements AutoCloseable {
    /** Only ends a case that has failed; it measures nothing. */
    static final Duration PATIENCE = Duration.ofSeconds(20);

    static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService readers = Executors.newCachedThreadPool();
    private final String url;

    RestClient(String url) {
        this.url = url;
    }

    static <T> T await(Future<T> answer, String what) {
        try {
            return answer.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            answer.cancel(true);
            throw new CaseFailure("timed out waiting for " + what);
        } catch (ExecutionException e) {
            throw new CaseFailure("failed waiting for " + what + ": " + e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CaseFailure("interrupted waiting for " + what);
        }
    }

    /** Returns once the status has come. */
    Reply post(String path, String sql, JsonNode properties) {
        return send(
                path,
                "application/json",
                JSON.createObjectNode().put("ksql", sql).<ObjectNode>set("streamsProperties", properties));
    }

    Reply protobuf(String sql, JsonNode properties) {
        return send(
                "/query-stream",
                "application/vnd.ksql.v1+protobuf",
                JSON.createObjectNode().put("sql", sql).<ObjectNode>set("properties", properties));
    }

    private Reply send(String path, String accept, ObjectNode body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Accept", accept)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body.toString(), UTF_8))
                .build();
        return new Reply(await(http.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream()), path));
    }

    /** The entities of a script that must succeed. */
    JsonNode ksql(String sql) {
        try (Reply reply = post("/ksql", sql, JSON.createObjectNode())) {
            return reply.elements(() -> {});
        }
    }

    @Override
    public void close() {
        readers.shutdownNow();
    }

    final class Reply implements AutoCloseable {
        private final HttpResponse<InputStream> response;

        private Reply(HttpResponse<InputStream> response) {
            this.response = response;
        }

        int status() {
            return response.statusCode();
        }

        JsonNode error() {
            return read(() -> JSON.readTree(response.body()), "an error's body");
        }

        /** Reads the array of a request that must succeed, and runs {@code afterFirst} once an element has come. */
        JsonNode elements(Runnable afterFirst) {
            if (status() != 200) {
                throw new CaseFailure("rejected with " + status() + ": "
                        + error().path("message").asText());
            }
            JsonParser parser = read(() -> JSON.createParser(response.body()), "a response");
            ArrayNode elements = JSON.createArrayNode();
            if (read(parser::nextToken, "a response") != JsonToken.START_ARRAY) {
                throw new CaseFailure("a response is not an array");
            }
            if (read(() -> readElement(parser, elements), "the first element of a response")) {
                afterFirst.run();
                read(() -> readRest(parser, elements), "the end of a response");
            }
            return elements;
        }

        private static ArrayNode readRest(JsonParser parser, ArrayNode elements) throws IOException {
            boolean more = true;
            while (more) {
                more = readElement(parser, elements);
            }
            if (parser.nextToken() != null) {
                throw new IOException("there is more after the array");
            }
            return elements;
        }

        private static boolean readElement(JsonParser parser, ArrayNode elements) throws IOException {
            if (parser.nextToken() == JsonToken.END_ARRAY) {
                return false;
            }
            JsonNode element = JSON.readTree(parser);
            elements.add(element);
            return true;
        }

        private <T> T read(Callable<T> reading, String what) {
            return await(readers.submit(reading), what);
        }

        @Override
        public void close() {
            try {
                response.body().close();
            } catch (IOException e) {
                throw new CaseFailure("cannot close a response: " + e);
            }
        }
    }
}
