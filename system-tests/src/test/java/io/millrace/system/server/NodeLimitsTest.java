package io.millrace.system.server;

import static io.millrace.system.server.RawSocket.HTTP2_PREFACE;
import static io.millrace.system.server.RawSocket.PG_LOGIN;
import static io.millrace.system.server.RawSocket.http2Frame;
import static io.millrace.system.server.RawSocket.pgMessage;
import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.sql.Limit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Passes each limit of a node that has the least memory that one can have. After every test, a push query that has been
 * open all along must get a new row. Each request has a connection of its own, since this node soon closes idle ones.
 */
@Timeout(value = 3, unit = TimeUnit.MINUTES)
class NodeLimitsTest {
    private static final Map<Limit, Integer> LIMITS = Map.ofEntries(
            entry(Limit.SCRIPT_CHARACTERS, 16_000),
            entry(Limit.STATEMENT_TOKENS, 2_000),
            entry(Limit.NESTING, 40),
            entry(Limit.COLUMNS, 100),
            entry(Limit.FIELDS, 200),
            entry(Limit.WINDOW_HOPS, 10),
            entry(Limit.PATTERN_LENGTH, 300),
            entry(Limit.PATTERN_STEPS, 1_000),
            entry(Limit.GENERATED_ELEMENTS, 100),
            entry(Limit.GENERATED_LENGTH, 400_000),
            entry(Limit.LAMBDA_CALLS, 1_000),
            entry(Limit.RECORD_BYTES, 270_000),
            entry(Limit.INSERT_BYTES, 100_000),
            entry(Limit.REQUEST_BYTES, 2_000_000),
            entry(Limit.BUFFERED_BYTES, 3_000_000),
            entry(Limit.REQUEST_SECONDS, 3),
            entry(Limit.IDLE_SECONDS, 3),
            entry(Limit.HTTP_CONNECTIONS, 100),
            entry(Limit.PG_CONNECTIONS, 4),
            entry(Limit.PUSH_QUERIES, 6),
            entry(Limit.PULL_QUERIES, 2),
            entry(Limit.STATEMENTS, 4));
    /** One request of this size fits, but not two at once. */
    private static final String PADDING = " ".repeat(1_500_000);

    private static final String PG_READY = pgMessage("Z", "I");
    private static final String OK = " 200 OK";

    private static Node node;
    private static RawSocket bystander;
    private static int beats;

    private final List<RawSocket> sockets = new ArrayList<>();

    @BeforeAll
    static void start(@TempDir Path directory) {
        List<String> flags = new ArrayList<>(List.of("--memory", "512m"));
        LIMITS.forEach((limit, value) -> flags.addAll(List.of("-D", limit.key() + "=" + value)));
        node = Node.start(directory, flags.toArray(String[]::new));
        assertThat(ksql(stream("beats") + stream("one") + "INSERT INTO one VALUES ('a', 1);"))
                .contains(OK);
        bystander = new RawSocket(node.api().url()).send(push("beats"));
        bystander.await("columnNames");
    }

    @AfterEach
    void otherQueriesGoOn() {
        sockets.forEach(RawSocket::close);
        Eventually.holds(() ->
                assertThat(insert("beats", "{\"s\":\"beat" + ++beats + "\"}")).contains("\"ok\""));
        bystander.await("beat" + beats);
        assertThat(node.output()).doesNotContain("OutOfMemoryError", "StackOverflowError", "A request failed");
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static String stream(String name) {
        return "CREATE STREAM %s (s STRING, n INT) WITH (kafka_topic='%s', partitions=1, value_format='JSON');"
                .formatted(name, name);
    }

    /** The reply to HTTP/1.0 ends with the connection. */
    private static String request(String path, String body) {
        return "POST " + path + " HTTP/1.0\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
    }

    private static String unfinished(String path, String start) {
        return "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000000\r\n\r\n" + start;
    }

    private static String push(String stream) {
        return request("/query-stream", Api.json(Map.of("sql", "SELECT s FROM " + stream + " EMIT CHANGES;")));
    }

    private static String script(String sql) {
        return Api.json(Map.of("ksql", sql));
    }

    private static String target(String name) {
        return Api.json(Map.of("target", name)) + "\n";
    }

    private static String post(String path, String body) {
        try (RawSocket socket = new RawSocket(node.api().url())) {
            return socket.send(request(path, body)).awaitEnd();
        }
    }

    private static String ksql(String sql) {
        return post("/ksql", script(sql));
    }

    private static String query(String sql, Map<String, String> properties) {
        return post("/query-stream", Api.json(Map.of("sql", sql, "properties", properties)));
    }

    private static String insert(String name, String rows) {
        return post("/inserts-stream", target(name) + rows);
    }

    private RawSocket connect(String url, String sent) {
        RawSocket socket = new RawSocket(url);
        sockets.add(socket);
        return socket.send(sent);
    }

    private RawSocket http(String sent) {
        return connect(node.api().url(), sent);
    }

    /** A push query as the first stream of an HTTP/2 connection. */
    private RawSocket http2Push() {
        String path = "/changes?sql=" + Api.encode("SELECT s FROM beats EMIT CHANGES;");
        String headers = "\202\206\4" + (char) path.length() + path + "\1\11localhost";
        RawSocket socket = http(HTTP2_PREFACE + http2Frame("\1\5", 1, headers));
        socket.await("snapshotEnd");
        return socket;
    }

    private RawSocket inserting(String name) {
        RawSocket socket = http(unfinished("/inserts-stream", target(name)));
        socket.await(OK);
        return socket;
    }

    /** The node may not yet have seen the connections of the last test end. */
    private RawSocket postgres() {
        Eventually.holds(() -> connect(node.pgUrl(), PG_LOGIN).await(PG_READY));
        return sockets.get(sockets.size() - 1);
    }

    private static List<RawSocket> times(int count, Supplier<RawSocket> opener) {
        return Stream.generate(opener).limit(count).toList();
    }

    private static void awaitOneRefusal(List<RawSocket> clients, Limit limit) {
        Eventually.holds(() -> assertThat(clients).anyMatch(RawSocket::hasNews));
        clients.stream().filter(RawSocket::hasNews).findFirst().orElseThrow().await(limit.key());
    }

    private static void createTopic(String name) {
        node.kafka().admin().createTopics(List.of(new NewTopic(name, 1, (short) 1)));
    }

    private static String list(int count, String item) {
        return IntStream.range(0, count).mapToObj(item::formatted).collect(joining(", "));
    }

    static Stream<Arguments> tooMuch() {
        String hundred = "GENERATE_SERIES(n, 99)";
        return Stream.of(
                arguments(Limit.SCRIPT_CHARACTERS, "n" + " ".repeat(16_000)),
                arguments(Limit.STATEMENT_TOKENS, "n IN (" + list(1_000, "%d") + ")"),
                arguments(Limit.NESTING, "(".repeat(41) + "n" + ")".repeat(41)),
                arguments(Limit.NESTING, "n" + " + n".repeat(41)),
                arguments(Limit.COLUMNS, list(101, "n AS c%d")),
                arguments(Limit.FIELDS, "CAST(NULL AS STRUCT<" + list(201, "f%d INT") + ">) IS NULL"),
                arguments(Limit.FIELDS, list(70, "STRUCT(a := n, b := n) AS c%d")),
                arguments(Limit.PATTERN_LENGTH, "REGEXP_EXTRACT(LPAD(s, 301, 'a'), s)"),
                arguments(Limit.PATTERN_LENGTH, "s LIKE LPAD(s, 301, 'a')"),
                arguments(Limit.PATTERN_STEPS, "REGEXP_EXTRACT('(a*)*\\1b', LPAD(s, 100, 'a'))"),
                arguments(Limit.GENERATED_ELEMENTS, "GENERATE_SERIES(n, 101)"),
                arguments(Limit.GENERATED_ELEMENTS, "GENERATE_SERIES(n, 2000000000)"),
                arguments(Limit.GENERATED_LENGTH, "LPAD(s, 2000000000, 'a')"),
                arguments(Limit.GENERATED_LENGTH, "LEN(LPAD(s, 300000, 'a') + LPAD(s, 300000, 'b'))"),
                arguments(
                        Limit.LAMBDA_CALLS,
                        "REDUCE(%s, 0, (a, b) => REDUCE(%s, a, (c, d) => c + d))".formatted(hundred, hundred)));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("tooMuch")
    void refusesASelectList(Limit limit, String items) {
        assertThat(query("SELECT " + items + " FROM one;", Map.of("millrace.on.error", "stop")))
                .contains(limit.key(), LIMITS.get(limit).toString());
    }

    @Test
    void boundsPostgresSqlBeforeItIsTranslated() {
        RawSocket client = postgres();
        client.send(pgMessage("P", "\0SELECT " + "(".repeat(100_000) + "\0\0\0") + pgMessage("S", ""));
        assertThat(client.await(PG_READY)).contains(Limit.NESTING.key());
        client.send(pgMessage("P", "\0SELECT " + "1,".repeat(1_000) + "1\0\0\0") + pgMessage("S", ""));
        assertThat(client.await(PG_READY)).contains(Limit.STATEMENT_TOKENS.key());
    }

    @Test
    void boundsTheWindowsOfARow() {
        String hopping = "EXPLAIN SELECT s, COUNT(*) FROM one WINDOW HOPPING (SIZE %d SECONDS, ADVANCE BY 2 SECONDS)"
                + " GROUP BY s EMIT CHANGES;";
        assertThat(ksql(hopping.formatted(20))).contains(OK);
        assertThat(ksql(hopping.formatted(21))).contains(Limit.WINDOW_HOPS.key());
    }

    @Test
    void aRequestCannotRaiseALimit() {
        assertThat(query("SELECT n FROM one;", Map.of(Limit.COLUMNS.key(), "200")))
                .contains("only the server's configuration");
        assertThat(ksql("SET '" + Limit.NESTING.key() + "' = '200';")).contains("only the server's configuration");
    }

    @Test
    void boundsRecordsAndState() {
        assertThat(insert("one", "{\"s\":\"" + "x".repeat(100_000) + "\"}")).contains(Limit.INSERT_BYTES.key());
        assertThat(ksql(stream("seeds").replace("n INT", "n INT KEY") + """
                        CREATE STREAM wide AS SELECT LPAD(s, 300000, 'x') AS s FROM seeds;
                        CREATE TABLE heavy AS SELECT n, LEN(MAX(LPAD(s, 300000, 'x'))) AS most FROM seeds GROUP BY n;
                        INSERT INTO seeds (s, n) VALUES ('a', 1);""")).contains(OK);
        Eventually.holds(() -> assertThat(node.output())
                .containsPattern("a record for topic WIDE .*" + Limit.RECORD_BYTES.key())
                .containsPattern("the state of one key.*" + Limit.RECORD_BYTES.key()));
    }

    @Test
    void refusesALargeRequestBeforeItHasAllCome() {
        String tooMuch = " ".repeat(LIMITS.get(Limit.REQUEST_BYTES) + 1);
        assertThat(http(unfinished("/ksql", tooMuch)).await(Limit.REQUEST_BYTES.key()))
                .contains("41300");
        inserting("one").send(tooMuch).await(Limit.REQUEST_BYTES.key());
        assertThat(postgres().send("Q\0\100\0\0").awaitEnd()).contains(Limit.REQUEST_BYTES.key());
    }

    @Test
    void boundsTheBytesOfAllRequestsTogetherAndStillServesSmallOnes() {
        String waiting = stream("holding") + "ASSERT TOPIC released TIMEOUT 2 MINUTES;";
        RawSocket holder = http(request("/ksql", script(waiting) + PADDING));
        Eventually.holds(() -> assertThat(node.kafka().topics()).contains("holding"));

        assertThat(http(unfinished("/ksql", PADDING)).await(Limit.BUFFERED_BYTES.key()))
                .contains("42900");
        inserting("one").send(PADDING).await(Limit.BUFFERED_BYTES.key());
        // No more than is needed, since bytes that the node leaves unread would reset the connection.
        RawSocket client = postgres().send("Q\0\20\0\0" + " ".repeat(750_000));
        client.await(Limit.BUFFERED_BYTES.key());
        assertThat(query("SELECT s FROM one;", Map.of())).contains("[\"a\"]");

        createTopic("released");
        assertThat(holder.awaitEnd()).contains(OK);
        assertThat(post("/ksql", script("SHOW STREAMS;") + PADDING)).contains(OK);
    }

    @Test
    void endsSlowAndIdleClientsButNotQuietStreams() throws InterruptedException {
        String late = Limit.REQUEST_SECONDS.key();
        RawSocket pausedInsert = inserting("beats");
        RawSocket quietPostgres = postgres();
        try (WebSocketClient quietSocket = WebSocketClient.query(node.api(), "SELECT s FROM beats EMIT CHANGES;")) {
            quietSocket.next();
            RawSocket quietHttp2 = http2Push();
            RawSocket cancelled = http2Push().send(http2Frame("\3\0", 1, "\0\0\0\10"));
            RawSocket silent = http("");
            RawSocket slowHead = http("GET /info HTTP/1.1\r\n");
            RawSocket idle = http("GET /info HTTP/1.1\r\nHost: localhost\r\n\r\n");
            RawSocket slowBody = http(unfinished("/ksql", "{"));
            RawSocket noTarget = http(unfinished("/inserts-stream", "{"));
            RawSocket slowLine = inserting("one").send(" ".repeat(100_000));
            RawSocket noLogin = connect(node.pgUrl(), "");
            RawSocket slowMessage = postgres().send("Q\0\0\1\0");

            cancelled.awaitEnd();
            assertThat(silent.awaitEnd()).isEmpty();
            assertThat(slowHead.awaitEnd()).isEmpty();
            assertThat(idle.awaitEnd()).contains(OK);
            assertThat(slowBody.awaitEnd()).contains("40800", late);
            assertThat(noTarget.awaitEnd()).contains("40800", late);
            slowLine.await(late);
            assertThat(noLogin.awaitEnd()).contains(late);
            assertThat(slowMessage.awaitEnd()).contains(late);

            pausedInsert.send("{\"s\":\"after the pause\"}\n").await("\"ok\"");
            assertThat(quietSocket.next()).contains("after the pause");
            quietHttp2.await("after the pause");
            quietPostgres.send(pgMessage("Q", "SELECT 'still here'\0")).await("still here");
        }
    }

    @Test
    void boundsHttpConnections() {
        List<RawSocket> clients =
                times(LIMITS.get(Limit.HTTP_CONNECTIONS), () -> http(unfinished("/inserts-stream", target("one"))));
        assertThat(clients.stream().map(client -> client.await("\r\n\r\n")))
                .anyMatch(reply -> reply.contains(OK))
                .anyMatch(reply -> reply.contains(" 429 "));
        Eventually.holds(() -> {
            RawSocket extra = http(unfinished("/inserts-stream", target("one")));
            assertThat(extra.await("\r\n\r\n") + extra.await("")).contains(Limit.HTTP_CONNECTIONS.key());
        });
    }

    @Test
    void boundsPostgresConnections() {
        int most = LIMITS.get(Limit.PG_CONNECTIONS);
        times(most, this::postgres);
        assertThat(connect(node.pgUrl(), PG_LOGIN).awaitEnd()).contains("53300", Limit.PG_CONNECTIONS.key());
        awaitOneRefusal(times(most + 1, () -> connect(node.pgUrl(), "")), Limit.PG_CONNECTIONS);
    }

    @Test
    void boundsPushQueries() {
        List<RawSocket> clients = times(LIMITS.get(Limit.PUSH_QUERIES), () -> http(push("one")));
        assertThat(clients.stream().map(client -> client.await("}")))
                .anyMatch(reply -> reply.contains(Limit.PUSH_QUERIES.key()));
        clients.forEach(RawSocket::close);
        Eventually.holds(() -> assertThat(query("SELECT s FROM one;", Map.of())).contains(OK));
    }

    @Test
    void boundsPullQueries() {
        RawSocket client = postgres().send(pgMessage("P", "\0SELECT 1\0\0\0"));
        Stream.of("a", "b", "c").forEach(portal -> client.send(pgMessage("B", portal + "\0\0\0\0\0\0\0\0")));
        assertThat(client.send(pgMessage("S", "")).await(PG_READY))
                .contains(pgMessage("2", "").repeat(2), Limit.PULL_QUERIES.key());
        assertThat(client.send(pgMessage("Q", "SELECT 'a'; SELECT 'b'; SELECT 'third'\0"))
                        .await(PG_READY))
                .contains("third");
    }

    @Test
    void boundsStatements() {
        String waiting = request("/ksql", script("ASSERT TOPIC awaited TIMEOUT 2 MINUTES;"));
        List<RawSocket> clients = times(LIMITS.get(Limit.STATEMENTS) + 1, () -> http(waiting));
        awaitOneRefusal(clients, Limit.STATEMENTS);
        createTopic("awaited");
        clients.forEach(RawSocket::awaitEnd);
    }

    /** The producer blocks for as long as it looks for a topic that is gone. */
    @Test
    void insertsThatAreBlockedHoldUpNoOthers() {
        assertThat(ksql(stream("gone"))).contains(OK);
        int threads = Math.max(4, Runtime.getRuntime().availableProcessors());
        List<RawSocket> blocked = times(Math.min(80, threads + 2), () -> inserting("gone"));
        node.kafka().admin().deleteTopics(List.of("gone"));
        Eventually.holds(() -> assertThat(node.kafka().topics()).doesNotContain("gone"));
        blocked.forEach(client -> client.send("{\"n\":1}\n"));

        assertThat(insert("beats", "{\"n\":1}")).contains("\"ok\"");
        assertThat(blocked).noneMatch(RawSocket::hasNews);
    }

    @Test
    void staysOnHttp1ForALargeBodyThatOffersAnUpgrade() {
        String offer = "POST /ksql HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade, HTTP2-Settings\r\n"
                + "Upgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\nContent-Length: %d\r\n\r\n%s";
        String small = script("SHOW STREAMS;");
        assertThat(http(offer.formatted(small.length(), small)).await("\r\n")).startsWith("HTTP/1.1 101");
        String large = small + PADDING;
        assertThat(http(offer.formatted(large.length(), large)).await("\r\n")).startsWith("HTTP/1.1 200");
    }

    @Test
    @Tag("slow")
    void takesALargeBodyFromCurlOverAnyVersion(@TempDir Path directory) throws IOException {
        Path body = Files.writeString(directory.resolve("body"), script("SHOW STREAMS;") + PADDING);
        for (String version : List.of("--http2", "--http2-prior-knowledge")) {
            for (String header : List.of("Accept: */*", "Transfer-Encoding: chunked")) {
                String url = node.api().url() + "/ksql";
                assertThat(Tool.run("curl", "-sS", "--noproxy", "*", version, "-H", header, "-d", "@" + body, url)
                                .succeeded())
                        .contains("BEATS");
            }
        }
    }
}
