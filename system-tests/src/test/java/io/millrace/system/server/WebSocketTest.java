package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.http.WebSocketHandshakeException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class WebSocketTest {
    private static final Api API = Node.shared().api();

    @BeforeAll
    static void createStream() {
        API.ksql(
                "CREATE STREAM wired (k STRING KEY, v STRING) WITH (kafka_topic='wired', partitions=1, value_format='JSON');"
                        + "INSERT INTO wired VALUES ('old', 'é');");
    }

    @Test
    void sendsFieldsThenAMessageForEachRowThenAReason() throws InterruptedException {
        try (WebSocketClient client = WebSocketClient.query(API, "SELECT v FROM wired EMIT CHANGES LIMIT 2;")) {
            assertThat(client.next())
                    .isEqualTo(
                            "[{\"name\":\"V\",\"schema\":{\"type\":\"STRING\",\"fields\":null,\"memberSchema\":null}}]");
            String large = "é".repeat(100_000);

            API.insert("wired", List.of("{\"k\":\"a\",\"v\":\"one\\ntwo\"}", Api.json(Map.of("k", "b", "v", large))));

            assertThat(client.next()).isEqualTo("{\"row\":{\"columns\":[\"one\\ntwo\"]}}");
            assertThat(client.next()).isEqualTo("{\"row\":{\"columns\":[\"" + large + "\"]}}");
            assertThat(client.next()).isEqualTo("{\"error\":\"done\"}");
            assertThat(client.next()).isEqualTo("closed 1000 done");
        }
    }

    @Test
    void printsLinesAsStrings() throws InterruptedException {
        try (WebSocketClient client = WebSocketClient.query(API, "PRINT wired FROM BEGINNING LIMIT 1;")) {
            assertThat(client.next()).startsWith("\"Key format: ");
            assertThat(client.next()).startsWith("\"Value format: ");
            assertThat(Api.parse(client.next()).textValue()).contains("key: old, value: {\"V\":\"é\"}");
            assertThat(client.next()).isEqualTo("{\"error\":\"done\"}");
        }
    }

    @Test
    void cutsTheReasonForARefusalAtACharacter() throws InterruptedException {
        String name = "é".repeat(100);
        try (WebSocketClient client = WebSocketClient.query(API, "SELECT * FROM `" + name + "`;")) {
            assertThat(Api.parse(client.next()).path("error").asText()).contains(name);
            assertThat(client.next()).startsWith("closed 1003 line 1:15: ").endsWith("é");
        }
        try (WebSocketClient client = new WebSocketClient(API, "/ws/query", Map.of())) {
            assertThat(client.next()).contains("'request'");
            assertThat(client.next()).startsWith("closed 1003");
        }
        assertThat(API.get("/ws/query").errorCode()).isEqualTo(40000);
    }

    @Test
    void endsTheQueryWhenTheClientLeaves() throws InterruptedException {
        String sql = "SELECT k AS leaving FROM wired EMIT CHANGES;";
        try (WebSocketClient client = WebSocketClient.query(API, sql)) {
            client.next();
            assertThat(API.ksql("SHOW QUERIES;").findValuesAsText("queryString"))
                    .contains(sql);
        }
        Eventually.holds(() -> assertThat(API.ksql("SHOW QUERIES;").findValuesAsText("queryString"))
                .doesNotContain(sql));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/ws/query", "/changes"})
    void refusesPagesOfOtherSites(String path) {
        assertThatThrownBy(() -> new WebSocketClient(API, path, Map.of("Origin", "https://elsewhere.example")))
                .cause()
                .isInstanceOfSatisfying(
                        WebSocketHandshakeException.class,
                        refusal ->
                                assertThat(refusal.getResponse().statusCode()).isEqualTo(403));
        new WebSocketClient(API, path, Map.of("Origin", API.url())).close();
    }
}
