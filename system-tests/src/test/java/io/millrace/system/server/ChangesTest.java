package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.server.Api.Feed;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A snapshot, then changes. */
@Timeout(300)
class ChangesTest {
    private static final Api API = Node.shared().api();

    /** A client's copy of a table whose first column is its key and whose second only grows. */
    private static final class Copy {
        final Map<String, Integer> rows = new HashMap<>();
        String token = "";

        /** Returns the message. */
        JsonNode apply(String line) {
            JsonNode message = Api.parse(line);
            JsonNode columns = message.at("/row/columns");
            if (message.at("/row/tombstone").asBoolean()) {
                rows.remove(columns.get(0).asText());
            } else if (columns.isArray()) {
                Integer earlier =
                        rows.put(columns.get(0).asText(), columns.get(1).asInt());
                assertThat(earlier == null || earlier + 1 == columns.get(1).asInt())
                        .as("%s after %s", line, earlier)
                        .isTrue();
            }
            assertThat(message.has("errorMessage")).as(line).isFalse();
            token = message.path("token").asText(token);
            return message;
        }

        void readUntil(Feed feed, Predicate<JsonNode> last) throws IOException {
            JsonNode message;
            do {
                message = apply(feed.next());
            } while (!last.test(message));
        }
    }

    private static void createTable(String name) {
        API.ksql(
                "CREATE TABLE %s (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='%<s', partitions=3, value_format='JSON');"
                        .formatted(name));
    }

    private static void write(String table, String key, Integer value) {
        Node.shared()
                .kafka()
                .write(List.of(new ProducerRecord<>(table, key, value == null ? null : "{\"v\":" + value + "}")));
    }

    private static String path(String sql, String token) {
        return "/changes?sql=" + Api.encode(sql) + (token.isEmpty() ? "" : "&token=" + token);
    }

    private static boolean isResumed(Feed feed) throws IOException {
        return Api.parse(feed.next()).at("/header/resumed").asBoolean();
    }

    @Test
    void missesAndRepeatsNothingAcrossTheSnapshotAndDisconnects() throws IOException {
        createTable("mirrored");
        String sql = "SELECT * FROM mirrored EMIT CHANGES;";
        int keys = 2_000;
        IntConsumer round = value -> API.insert(
                "mirrored",
                IntStream.range(0, keys)
                        .mapToObj(key -> Api.json(Map.of("k", "k" + key, "v", value)))
                        .toList());
        round.accept(0);
        round.accept(1);
        write("mirrored", "gone", 1);
        write("mirrored", "gone", null);
        CompletableFuture<Void> writing =
                CompletableFuture.runAsync(() -> IntStream.rangeClosed(2, 8).forEach(round));
        Copy copy = new Copy();

        try (Feed feed = API.open(path(sql, ""))) {
            assertThat(Api.parse(feed.next()).at("/header/keyColumns").toString())
                    .isEqualTo("[\"K\"]");
            for (int row = 0; row < keys; row++) {
                copy.apply(feed.next());
            }
            assertThat(copy.rows).hasSize(keys).doesNotContainKey("gone");
            assertThat(copy.apply(feed.next()).has("snapshotEnd")).isTrue();
        }
        writing.join();
        round.accept(9);
        while (copy.rows.values().stream().anyMatch(value -> value < 9)) {
            try (Feed feed = API.open(path(sql, copy.token))) {
                assertThat(isResumed(feed)).isTrue();
                copy.readUntil(feed, message -> message.has("token"));
            }
        }

        write("mirrored", "k7", null);
        try (Feed feed = API.open(path(sql, copy.token))) {
            assertThat(isResumed(feed)).isTrue();
            assertThat(feed.next()).isEqualTo("{\"row\":{\"columns\":[\"k7\",null],\"tombstone\":true}}");
        }
        try (Feed feed = API.open(path("SELECT k, v + 1 FROM mirrored EMIT CHANGES;", copy.token))) {
            assertThat(isResumed(feed)).as("another query's token").isFalse();
        }
        try (Feed feed = API.open(path(sql, copy.token + "000000"))) {
            assertThat(isResumed(feed))
                    .as("an offset that the topic does not have")
                    .isFalse();
        }
    }

    @Test
    void deletesARowThatStopsMatching() throws InterruptedException {
        createTable("filtered_live");
        write("filtered_live", "a", 1);
        write("filtered_live", "b", 1);
        write("filtered_live", "b", 7);
        String path = path("SELECT * FROM filtered_live WHERE v < 5 EMIT CHANGES;", "");

        try (WebSocketClient client = new WebSocketClient(API, path, Map.of())) {
            assertThat(client.next()).startsWith("{\"header\":");
            assertThat(client.next()).isEqualTo("{\"row\":{\"columns\":[\"a\",1]}}");
            assertThat(client.next()).isEqualTo("{\"snapshotEnd\":true}");
            write("filtered_live", "a", 9);
            assertThat(client.next()).isEqualTo("{\"row\":{\"columns\":[\"a\",null],\"tombstone\":true}}");
        }
        assertThat(API.get(path("SELECT v FROM filtered_live EMIT CHANGES;", ""))
                        .body())
                .contains("without its key");
        assertThat(API.get(path("SELECT * FROM filtered_live;", "")).body()).contains("EMIT CHANGES");
        assertThat(API.get(path("SELECT * FROM filtered_live EMIT CHANGES;", "x"))
                        .errorCode())
                .isEqualTo(40000);
    }

    @Test
    void neverPassesPartOfAResultOffAsTheWhole() throws IOException {
        createTable("whole");
        Map<String, ?> latest =
                Map.of("sql", "SELECT * FROM whole EMIT CHANGES;", "properties", Map.of("auto.offset.reset", "latest"));
        assertThat(API.post("/changes", Api.json(latest)).body()).contains("needs the whole table");

        API.ksql("CREATE STREAM chosen (v INT) WITH (kafka_topic='chosen', partitions=1, value_format='JSON');"
                + "INSERT INTO chosen VALUES (1); INSERT INTO chosen VALUES (2);");
        String sql = "SELECT v FROM chosen WHERE v = $1 EMIT CHANGES;";
        String token;
        try (Feed feed = API.changes("", Map.of("sql", sql, "parameters", List.of(1)))) {
            token = Api.parse(feed.lines().lines().skip(2).findFirst().orElseThrow())
                    .path("token")
                    .asText();
        }
        try (Feed feed = API.changes(token, Map.of("sql", sql, "parameters", List.of(1)))) {
            assertThat(isResumed(feed)).isTrue();
        }
        try (Feed feed = API.changes(token, Map.of("sql", sql, "parameters", List.of(2)))) {
            assertThat(isResumed(feed)).as("a token for other values").isFalse();
            assertThat(feed.next()).isEqualTo("{\"row\":{\"columns\":[2]}}");
        }
    }

    @Test
    void sendsEventsAndResumesFromTheLastOne() throws IOException {
        API.ksql("CREATE STREAM evented (v INT) WITH (kafka_topic='evented', partitions=1, value_format='JSON');"
                + "INSERT INTO evented VALUES (1);");
        String path = path("SELECT v FROM evented EMIT CHANGES;", "");
        String id;
        try (Feed feed = API.open(path, "Accept", "text/event-stream")) {
            List<String> lines = feed.lines().lines().limit(7).toList();
            assertThat(lines.get(0)).startsWith("data: {\"header\":");
            assertThat(lines.subList(1, 4)).containsExactly("", "data: {\"row\":{\"columns\":[1]}}", "");
            id = lines.get(4).replace("id: ", "");
            assertThat(lines.subList(5, 7))
                    .containsExactly("data: {\"snapshotEnd\":true,\"token\":\"" + id + "\"}", "");
        }
        API.ksql("INSERT INTO evented VALUES (2);");
        try (Feed feed = API.open(path, "Accept", "text/event-stream", "Last-Event-ID", id)) {
            assertThat(feed.lines().lines().skip(2).findFirst()).contains("data: {\"row\":{\"columns\":[2]}}");
        }
        try (Feed feed = API.open(path("SELECT SUM(v) FROM evented EMIT CHANGES;", ""))) {
            assertThat(feed.lines().lines().skip(1).limit(2))
                    .containsExactly("{\"row\":{\"columns\":[3]}}", "{\"snapshotEnd\":true}");
        }
    }
}
