package io.millrace.system.server;

import static io.millrace.system.server.RawSocket.HTTP2_PREFACE;
import static io.millrace.system.server.RawSocket.http2Frame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.server.Api.Reply;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What holds for any request, whatever its SQL. */
@Timeout(300)
class RequestsTest {
    private static final String SHOW = "{\"ksql\":\"SHOW TYPES;\"}";

    private final Api api = Node.shared().api();

    @Test
    void describesTheNode() {
        assertThat(api.get("/info").json().at("/KsqlServerInfo/ksqlServiceId").asText())
                .isEqualTo("default_");
        assertThat(api.get("/healthcheck").json().findValuesAsText("isHealthy"))
                .containsExactly("true", "true", "true", "true");
        assertThat(api.get("/").status()).isEqualTo(307);
        assertThat(api.get("/nothing")).isEqualTo(new Reply(404, "text/plain", "Not Found"));
        assertThat(api.get("/ksql").errorCode()).isEqualTo(40500);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /ksql           | {"ksql":                                                | 40000 | not valid JSON
            /ksql           | ``                                                      | 40000 | JSON object
            /ksql           | []                                                      | 40000 | JSON object
            /ksql           | {"ksql":"SHOW TYPES;"} {}                               | 40000 | more follows
            /ksql           | {"ksql":7}                                              | 40000 | 'ksql'
            /ksql           | {"ksql":"SHOW TYPES;","streamsProperties":[]}           | 40000 | streamsProperties
            /ksql           | {"ksql":"SHOW TYPES;","streamsProperties":{"nope":1}}   | 40000 | 'nope'
            /ksql           | {"ksql":"SHOW TYPS;"}                                   | 40001 | line 1:6:
            /ksql           | {"ksql":"TERMINATE transient_X_1;"}                     | 40001 | QUERY_NOT_FOUND
            /ksql           | {"ksql":"SHOW TYPES; SELECT * FROM t;"}                 | 40002 | /query-stream
            /query-stream   | {"ksql":"SELECT * FROM t;"}                             | 40000 | 'sql'
            /query-stream   | {"sql":"SELECT * FROM nowhere;"}                        | 40001 | NOWHERE
            /query-stream   | {"sql":"SHOW TYPES;"}                                   | 40001 | /ksql
            /query-stream   | {"sql":"SELECT * FROM t; SELECT * FROM t;"}             | 40001 | one statement
            /query          | {"ksql":""}                                             | 40001 | one statement
            /close-query    | {"queryId":"X"}                                         | 40000 | No query with id X
            /inserts-stream | ``                                                      | 40000 | first line
            /inserts-stream | {"target":"nowhere"}                                    | 40001 | NOWHERE
            /inserts-stream | {"target":"t","matching":"loose"}                       | 40000 | matching
            """)
    void namesWhatIsWrongWithARequest(String path, String body, int code, String cause) {
        Reply reply = api.post(path, body);

        assertThat(reply.errorCode()).isEqualTo(code);
        assertThat(reply.json().path("message").asText()).contains(cause);
    }

    @Test
    void refusesWhatIsTooLargeOrTooDeep() {
        assertThat(api.post("/ksql", " ".repeat(9 << 20)).errorCode()).isEqualTo(41300);
        assertThat(api.post("/inserts-stream", " ".repeat(9 << 20)).errorCode()).isEqualTo(41300);
        assertThat(api.post("/ksql", "[".repeat(100_000)).errorCode()).isEqualTo(40000);
        assertThat(api.post("/ksql", SHOW).status()).isEqualTo(200);
    }

    @Test
    void refusesAPathThatCannotBeDecoded() throws IOException {
        URI url = URI.create(api.url());
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            String request = "GET /%zz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(UTF_8));

            assertThat(socket.getInputStream().readAllBytes()).asString(UTF_8).contains("\"error_code\":40000");
        }
    }

    @Test
    void remembersTheStatusOfACommand() {
        String id =
                api.ksql("CREATE TYPE remembered AS INT;").at("/0/commandId").asText();

        assertThat(api.get("/status").json().path("commandStatuses").path(id).asText())
                .isEqualTo("SUCCESS");
        assertThat(api.get("/status/" + id).json().path("message").asText()).contains("'REMEMBERED'");
        assertThat(api.get("/status/stream/%60NEVER%60/create").errorCode()).isEqualTo(40400);
    }

    @Test
    void servesEveryOperationThatItDescribes() {
        JsonNode description = api.get("/openapi.json").json();

        assertThat(description.path("paths").size()).isGreaterThan(10);
        description
                .path("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, operation) -> {
                    String concrete = path.replaceAll("[{}]", "");
                    Api.Reply reply = method.equals("get") ? api.get(concrete) : api.post(concrete, "not JSON");
                    assertThat(reply.body()).as(path).isNotEqualTo("Not Found");
                    assertThat(reply.status()).as(path).isNotEqualTo(405).isLessThan(500);
                }));
        assertThat(description.findValuesAsText("$ref"))
                .noneMatch(reference -> description.at(reference.substring(1)).isMissingNode());
    }

    @Test
    void ignoresTheContentTypeButNotAccept() {
        String large = Api.json(Map.of("ksql", "SHOW TYPES; -- " + "%&=".repeat(10_000)));

        assertThat(api.post("/ksql", large, "Content-Type", "application/x-www-form-urlencoded")
                        .status())
                .isEqualTo(200);
        assertThat(api.post("/ksql", SHOW, "Accept", "text/plain, application/json; charset=utf-8")
                        .contentType())
                .isEqualTo(Api.ARRAY);
        assertThat(api.post("/ksql", SHOW, "Accept", "text/html").errorCode()).isEqualTo(40600);
    }

    @Test
    void refusesPagesOfOtherSites() {
        assertThat(api.post("/ksql", SHOW, "Origin", "https://elsewhere.example")
                        .errorCode())
                .isEqualTo(40300);
        Api linked = new Api(api.url(), api.http(), Map.of("Sec-Fetch-Site", "cross-site"));
        assertThat(linked.get("/changes?sql=x").errorCode()).isEqualTo(40300);
        assertThat(api.post("/ksql", SHOW, "Origin", "null").errorCode()).isEqualTo(40300);
        assertThat(api.post("/ksql", SHOW, "Origin", api.url()).status()).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({"elsewhere.example, 403", "127.0.0.1.elsewhere.example, 403", "localhost, 200", "[::1], 200"})
    void doesNotTakeAnyNameThatLeadsToItForItsOwn(String host, int status) {
        String head = " HTTP/1.0\r\nHost: " + host + ":8088\r\n";

        assertThat(raw("GET /info" + head + "Origin: http://" + host + ":8088\r\n\r\n"))
                .startsWith("HTTP/1.0 " + status);
        assertThat(raw("GET /changes?sql=x" + head + "\r\n")).startsWith("HTTP/1.0 " + (status == 200 ? 400 : status));
    }

    @Test
    void refusesALongUrlAndLongHeaders() {
        assertThat(raw("GET /" + "x".repeat(64 << 10) + " HTTP/1.1\r\n\r\n")).contains("41400");
        assertThat(raw("GET /info HTTP/1.1\r\nLong: " + "x".repeat(8 << 10) + "\r\n\r\n"))
                .contains("43100");
    }

    private String raw(String request) {
        try (RawSocket socket = new RawSocket(api.url())) {
            return socket.send(request).await("}");
        }
    }

    @Test
    void streamsBothWaysOverHttp2() throws InterruptedException {
        api.ksql("CREATE STREAM duplex (v INT) WITH (kafka_topic='duplex', partitions=1, value_format='JSON');");
        Vertx vertx = Vertx.vertx();
        try {
            HttpClient client = vertx.createHttpClient(new HttpClientOptions()
                    .setProtocolVersion(HttpVersion.HTTP_2)
                    .setHttp2ClearTextUpgrade(false));
            BlockingQueue<String> pushed = new LinkedBlockingQueue<>();
            HttpClientRequest query = open(client, "/query-stream", pushed);
            query.end(Api.json(Map.of("sql", "SELECT v FROM duplex EMIT CHANGES;")));
            String id = Api.parse(pushed.take()).path("queryId").asText();

            BlockingQueue<String> acks = new LinkedBlockingQueue<>();
            HttpClientRequest inserts = open(client, "/inserts-stream", acks);
            inserts.write("{\"target\":\"duplex\"}\n");
            // As ksqlDB's own client does, send no row before the headers have come.
            HttpClientResponse headers = inserts.response().await();
            inserts.write("{\"v\":5}\n");

            assertThat(headers.version()).isEqualTo(HttpVersion.HTTP_2);
            assertThat(acks.take()).isEqualTo("{\"status\":\"ok\",\"seq\":0}\n");
            assertThat(pushed.take()).isEqualTo("[5]\n");
            query.reset();
            Eventually.holds(() ->
                    assertThat(api.ksql("SHOW QUERIES;").findValuesAsText("id")).doesNotContain(id));
        } finally {
            vertx.close().await();
        }
    }

    /** The requests stay open, because their bodies never come. A client numbers its streams 1, 3, 5 and so on. */
    @Test
    void boundsTheRequestsOfAnHttp2Connection() {
        String settingsTaken = http2Frame("\4\1", 0, "");
        String post = "\203\206\4\5/ksql\1\11localhost";
        String refused = "\0\0\0\7";
        try (RawSocket socket = new RawSocket(api.url())) {
            socket.send(HTTP2_PREFACE).await(settingsTaken);
            socket.send(settingsTaken)
                    .send(IntStream.rangeClosed(0, 2_000)
                            .mapToObj(n -> http2Frame("\1\4", 2 * n + 1, post))
                            .collect(Collectors.joining()))
                    .send(http2Frame("\6\0", 0, "all read"));

            assertThat(socket.await("all read"))
                    .contains(http2Frame("\3\0", 4_001, refused))
                    .doesNotContain(http2Frame("\3\0", 3_999, refused));
        }
    }

    private HttpClientRequest open(HttpClient client, String path, BlockingQueue<String> chunks) {
        HttpClientRequest request = client.request(
                        new RequestOptions().setMethod(HttpMethod.POST).setAbsoluteURI(api.url() + path))
                .await()
                .setChunked(true)
                .exceptionHandler(closed -> {});
        request.response()
                .onSuccess(response ->
                        response.exceptionHandler(reset -> {}).handler(chunk -> chunks.add(chunk.toString())));
        return request;
    }
}
