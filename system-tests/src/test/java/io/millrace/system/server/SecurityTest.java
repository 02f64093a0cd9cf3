package io.millrace.system.server;

import static io.millrace.server.access.Privilege.ADMIN;
import static io.millrace.server.access.Privilege.READ;
import static io.millrace.server.access.Privilege.WRITE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.MACSigner;
import com.sun.net.httpserver.HttpServer;
import io.millrace.cli.Millrace;
import io.millrace.client.Client;
import io.millrace.client.Credentials;
import io.millrace.client.Failure;
import io.millrace.client.Tls;
import io.millrace.server.MillraceServer;
import io.millrace.server.ServerOptions;
import io.millrace.server.access.Access;
import io.millrace.server.access.Caller;
import io.millrace.server.access.Privilege;
import io.millrace.server.access.UsersFile;
import io.millrace.server.http.Endpoint;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Statement;
import io.vertx.core.Vertx;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.NetClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every guard, on one {@link SecuredCluster}. Each secret has "hunter2" in it, so that a leak is easy to find. */
@Tag("slow")
class SecurityTest {
    private static final String COMMAND_TOPIC = SecuredCluster.PREFIX + "millrace_commands";
    private static final String CONNECTOR =
            "CREATE SINK CONNECTOR c WITH ('connector.class'='A', 'password'='hunter2')";

    /** None names anything that exists, so that running them changes nothing. */
    private static final Map<Privilege, String> STATEMENTS = Map.of(READ, """
            SELECT * FROM x; PRINT safe_x; SHOW STREAMS; DESCRIBE x; DESCRIBE TABLES; DESCRIBE FUNCTION x; EXPLAIN x;
            EXPLAIN DROP STREAM x; SET 'auto.offset.reset'='latest'; UNSET 'auto.offset.reset'; DEFINE x='1'; UNDEFINE x;
            DESCRIBE CONNECTOR x; ASSERT NOT EXISTS TOPIC safe_x; ASSERT NOT EXISTS SCHEMA ID 1;""", WRITE, """
            INSERT INTO x VALUES (1); UPDATE x SET a = 1; DELETE FROM x;""", ADMIN, """
            CREATE STREAM x (a INT); CREATE TABLE x AS SELECT * FROM y; INSERT INTO x SELECT * FROM y;
            CREATE VIEW x AS SELECT * FROM y; CREATE FUNCTION x(a INT) RETURNS INT RETURN b; CREATE TYPE x AS y;
            DROP FUNCTION x; DROP VIEW x; DROP STREAM x; DROP TYPE x; DROP CONNECTOR x; ALTER STREAM x ADD COLUMN a INT;
            TERMINATE x; PAUSE x; ALTER SYSTEM 'a'='b'; RUN SCRIPT 'x'; CREATE SINK CONNECTOR x WITH ('a'='b');
            ASSERT VALUES x (a) VALUES (1); ASSERT NULL VALUES x (a) KEY (1); ASSERT STREAM x (a INT);""");

    private static final Map<Privilege, String> ROUTES = Map.of(READ, """
            POST /ksql, POST /query, POST /query-stream, POST /close-query, GET /ws/query, POST /changes, GET /changes,
            GET /schema-registry/*, GET /info, GET /clusterStatus, GET /metrics, GET /status,
            GET /status/:type/:entity/:action, GET /is_valid_property/:name""", WRITE, """
            POST /inserts-stream, POST /schema-registry/*""", ADMIN, """
            POST /ksql/terminate, PUT /schema-registry/*, DELETE /schema-registry/*""");
    private static final List<String> OPEN_PATHS = List.of(
            "/",
            "/healthcheck",
            "/chc/live",
            "/chc/ready",
            "/v1/metadata",
            "/v1/metadata/id",
            "/ui/*",
            "/openapi.json");

    /** What the stand-in for Kafka Connect was asked. */
    private static final List<String> ASKED = new CopyOnWriteArrayList<>();

    private static HttpServer connect;
    private static SecuredCluster cluster;
    private static HttpClient http;
    private static Api admin;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException, GeneralSecurityException {
        connect = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        connect.createContext("/", exchange -> {
            ASKED.add(exchange.getRequestURI().getPath());
            boolean refused = new String(exchange.getRequestBody().readAllBytes(), UTF_8).contains("\"name\":\"C\"");
            exchange.sendResponseHeaders(refused ? 400 : 200, 0);
            exchange.getResponseBody().write("""
                    {"type": "sink", "message": "hunter2 is wrong", "password": "hunter2",
                     "connector": {"trace": "hunter2 is wrong"}}
                    """.getBytes(UTF_8));
            exchange.close();
        });
        connect.start();
        cluster = new SecuredCluster(directory);
        cluster.start("http://127.0.0.1:" + connect.getAddress().getPort());
        http = HttpClient.newBuilder()
                .sslContext(Tls.of(cluster.tls("user.p12")).context())
                .build();
        admin = as(cluster.first, "admin");
        admin.ksql("""
                CREATE STREAM s (k STRING, v INT) WITH (kafka_topic='safe_s', partitions=4, value_format='JSON');
                CREATE TABLE t WITH (kafka_topic='safe_t') AS SELECT k, SUM(v) AS n FROM s GROUP BY k;""");
    }

    @AfterAll
    static void stop() {
        connect.stop(0);
        if (cluster != null) {
            cluster.close();
        }
    }

    private static String basic(String user, String password) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    private static Api as(Node node, String user) {
        return with(node, basic(user, user + "-hunter2"));
    }

    private static Api with(Node node, String authorization) {
        return new Api(
                node.api().url(), http, authorization.isEmpty() ? Map.of() : Map.of("Authorization", authorization));
    }

    private static String token(Privilege role) throws JOSEException {
        long end = Instant.now().getEpochSecond() + 3600;
        JWSObject token = new JWSObject(
                new JWSHeader(JWSAlgorithm.HS256),
                new Payload(Map.of("sub", "job", "iss", "us", "aud", "millrace", "exp", end, "roles", role.role())));
        token.sign(new MACSigner(SecuredCluster.TOKEN_KEY));
        return token.serialize();
    }

    private static Connection postgres(Node node, String user, String password, String... more) throws SQLException {
        String tls = "?sslmode=verify-full&sslrootcert=%s&sslkey=%s&sslpassword=%s"
                .formatted(
                        cluster.certificates.file("ca.pem"),
                        cluster.certificates.file("user.p12"),
                        Certificates.PASSWORD);
        return DriverManager.getConnection("jdbc:" + node.pgUrl() + tls + String.join("", more), user, password);
    }

    @Test
    void everyRouteHoldsForEveryRole() throws JOSEException {
        Map<String, Privilege> least = new HashMap<>();
        ROUTES.forEach((role, routes) -> Stream.of(routes.split(",\\s")).forEach(route -> least.put(route, role)));
        for (Endpoint endpoint : Endpoint.values()) {
            String route = endpoint.method + " " + endpoint.path;
            boolean open = OPEN_PATHS.contains(endpoint.path);
            assertThat(open || least.containsKey(route) || endpoint == Endpoint.PEER)
                    .as(route)
                    .isTrue();
            for (String stranger : List.of("", basic("admin", "wrong"), "Bearer a.b.c", "Millrace-Node 0")) {
                assertThat(refusal(endpoint, with(cluster.first, stranger)))
                        .as(route)
                        .isEqualTo(open ? 0 : 401);
            }
            for (Privilege role : Privilege.values()) {
                int expected =
                        endpoint == Endpoint.PEER ? 401 : open || role.compareTo(least.get(route)) >= 0 ? 0 : 403;
                for (Api api : List.of(as(cluster.second, role.role()), with(cluster.first, "Bearer " + token(role)))) {
                    assertThat(refusal(endpoint, api))
                            .as("%s as %s", route, role)
                            .isEqualTo(expected);
                }
            }
        }
        assertThat(refusal(Endpoint.PEER, with(cluster.first, "Millrace-Node " + "0".repeat(64))))
                .isEqualTo(401);
        assertThat(cluster.second.output())
                .contains(
                        "the user 'write' was refused POST /ksql/terminate",
                        "the user 'admin' sent DELETE /schema-registry/x");
    }

    /** 0 if it is let through. */
    private static int refusal(Endpoint endpoint, Api api) {
        int status = api.call(
                        endpoint.method,
                        endpoint.path.replaceAll("[:*]", "x"),
                        endpoint.method.equals("GET") ? "" : "not JSON")
                .status();
        return status == 401 || status == 403 ? status : 0;
    }

    @Test
    void everyStatementHoldsForEveryRoleOnBothPorts() throws SQLException {
        List<Class<?>> kinds = new ArrayList<>();
        SoftAssertions softly = new SoftAssertions();
        for (Privilege role : Privilege.values()) {
            Api api = as(cluster.first, role.role());
            try (Connection postgres = postgres(cluster.second, role.role(), role.role() + "-hunter2")) {
                STATEMENTS.forEach((least, script) -> SqlParser.parse(script).forEach(parsed -> {
                    Statement statement = parsed.statement();
                    kinds.add(statement.getClass());
                    boolean query = statement instanceof Statement.Select || statement instanceof Statement.Print;
                    int status =
                            (query ? api.query(parsed.text(), Api.DELIMITED) : api.tryKsql(parsed.text())).status();
                    softly.assertThat(List.of(status == 403, isDenied(postgres, parsed.text())))
                            .as("%s as %s", parsed.text(), role)
                            .containsOnly(role.compareTo(least) < 0);
                }));
            }
        }
        softly.assertAll();
        assertThat(kinds).contains(Statement.class.getPermittedSubclasses());
    }

    private static boolean isDenied(Connection postgres, String sql) {
        try (java.sql.Statement statement = postgres.createStatement()) {
            statement.execute(sql);
            return false;
        } catch (SQLException e) {
            return "42501".equals(e.getSQLState());
        }
    }

    @Test
    void aReaderGetsNoFurtherByAnotherWay() throws IOException, SQLException {
        Api reader = as(cluster.first, "read");
        for (String path : List.of("/query-stream", "/changes")) {
            assertThat(reader.post(path, Api.json(Map.of("sql", "DROP TABLE t;")))
                            .status())
                    .isEqualTo(400);
        }
        assertThat(reader.post("/ksql", Api.json(Map.of("dryRun", "DROP TABLE x;")))
                        .status())
                .isEqualTo(403);
        assertThat(reader.query("PRINT '" + COMMAND_TOPIC + "' LIMIT 1;", Api.DELIMITED)
                        .status())
                .isEqualTo(403);
        try (Connection postgres = postgres(cluster.first, "read", "read-hunter2")) {
            assertThatThrownBy(() -> postgres.prepareStatement("INSERT INTO s VALUES (?, ?)")
                            .getParameterMetaData())
                    .hasMessageContaining("may not write rows");
        }
        for (Api owner : List.of(admin, reader)) {
            try (Api.Feed feed = owner.push("SELECT * FROM t EMIT CHANGES;", Api.DELIMITED)) {
                String id = Api.parse(feed.next()).path("queryId").asText();
                assertThat(reader.post("/close-query", Api.json(Map.of("queryId", id)))
                                .status())
                        .isEqualTo(owner.equals(reader) ? 200 : 403);
            }
        }
    }

    @Test
    void aReaderMayCloseTheirOwnPostgresQuery() throws SQLException {
        try (Connection postgres = postgres(cluster.first, "read", "read-hunter2")) {
            CompletableFuture<Boolean> query =
                    CompletableFuture.supplyAsync(() -> isDenied(postgres, "SELECT * FROM s EMIT CHANGES"));

            Eventually.holds(() -> assertThat(admin.ksql("SHOW QUERIES;").findValuesAsText("id"))
                    .filteredOn(id -> id.startsWith("transient_S_"))
                    .anyMatch(id -> as(cluster.first, "read")
                                    .post("/close-query", Api.json(Map.of("queryId", id)))
                                    .status()
                            == 200));
            assertThat(query).succeedsWithin(Eventually.LIMIT);
        }
    }

    @Test
    void aWebSocketSignsInByAHeaderOrATokenInItsUrl() throws InterruptedException, JOSEException {
        String path = "/ws/query?request=" + Api.encode(Api.json(Map.of("ksql", "SELECT k FROM t LIMIT 1;")));
        Api nobody = with(cluster.first, "");

        assertThatThrownBy(() -> new WebSocketClient(nobody, path, Map.of())).hasStackTraceContaining("401");
        try (WebSocketClient byHeader = new WebSocketClient(
                        nobody,
                        path,
                        Map.of("Authorization", basic("read", "read-hunter2").replace("Basic", "basic")));
                WebSocketClient byUrl = new WebSocketClient(nobody, path + "&access_token=" + token(WRITE), Map.of())) {
            assertThat(List.of(byHeader.next(), byUrl.next())).allMatch(columns -> columns.contains("\"K\""));
        }
    }

    @Test
    void thePostgresPortWantsTlsACertificateAndASecret() throws SQLException, JOSEException {
        for (Node node : List.of(cluster.first, cluster.second)) {
            assertThatThrownBy(() -> postgres(node, "read", "read-hunter2", "&sslmode=disable"))
                    .hasMessageContaining("only TLS");
            assertThatThrownBy(() -> postgres(node, "read", "read-hunter2", "&sslkey=&sslcert="))
                    .isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> postgres(node, "read", "wrong"))
                    .hasMessageContaining("password authentication failed for user");
            assertThatThrownBy(() -> postgres(node, "nobody", "wrong"))
                    .hasMessageContaining("password authentication failed for user");
            String url = node.pgUrl()
                    + "?sslmode=verify-full&user=read&password=read-hunter2&sslrootcert=%s&sslcert=%s&sslkey=%s"
                            .formatted(Stream.of("ca.pem", "user.pem", "user.key")
                                    .map(cluster.certificates::file)
                                    .toArray());
            assertThat(Tool.run("psql", "-XAtc", "SELECT current_user", url).succeeded())
                    .isEqualTo("read\n");
        }
        assertThat(cluster.second.output()).contains("a sign-in from 127.0.0.1 failed with the name \"nobody\"");
        assertThatThrownBy(() -> postgres(cluster.first, "guest", "guest-hunter2"))
                .hasMessageContaining("may not read");
        try (RawSocket early = new RawSocket(cluster.first.pgUrl())) {
            String requestForTls = RawSocket.pgMessage("", "\4\322\26\57");
            assertThat(early.send(requestForTls + RawSocket.PG_LOGIN).awaitEnd())
                    .contains("unencrypted data");
        }
        try (Connection job = postgres(cluster.first, "admin", token(READ))) {
            assertThat(JdbcTest.rows(job.createStatement().executeQuery("SELECT current_user")))
                    .containsExactly("job");
            assertThat(isDenied(job, "DROP TABLE x")).isTrue();
        }
    }

    @Test
    void theHttpPortWantsTlsAndACertificateFromItsAuthority() throws InterruptedException {
        Credentials reader = Credentials.password("read", "read-hunter2");
        Certificates files = cluster.certificates;
        files.selfSigned("stranger");
        Map<String, String> stranger = new HashMap<>(cluster.tls("stranger.pem"));
        stranger.put(Tls.KEY_FILE, files.file("stranger.key"));
        for (Node node : List.of(cluster.first, cluster.second)) {
            String url = node.api().url();
            assertThat(new Client(url, reader.withTls(cluster.tls("user.jks")))
                            .info()
                            .has("version"))
                    .isTrue();
            assertThat(List.of(
                            new Client(url.replace("https", "http"), reader),
                            new Client(url, reader),
                            new Client(url, reader.withTls(Map.of(Tls.TRUST_STORE, files.file("ca.pem")))),
                            new Client(url, reader.withTls(stranger))))
                    .allSatisfy(client -> assertThatThrownBy(client::info).isExactlyInstanceOf(Failure.class));
        }
        Map<String, String> anyAuthority = new HashMap<>(cluster.tls("node.p12"));
        anyAuthority.putAll(Map.of(Tls.TRUST_STORE, "", "millrace.tls", "true", "ssl.client.auth", "true"));
        assertThatThrownBy(() -> new Access(anyAuthority)).hasMessageContaining(Tls.TRUST_STORE);
    }

    @Test
    void withNoUsersACertificateNamesAnAdmin() throws IOException, InterruptedException {
        Map<String, String> settings = new HashMap<>(cluster.tls("user.p12"));
        settings.putAll(Map.of("millrace.tls", "true", "ssl.client.authentication", "REQUIRED"));
        SSLSession withNode = http.send(
                        HttpRequest.newBuilder(URI.create(admin.url())).build(), BodyHandlers.discarding())
                .sslSession()
                .orElseThrow();

        try (Access access = new Access(settings)) {
            Caller caller =
                    access.identify(null, "/ksql", withNode, null).join().orElseThrow();
            assertThat(caller.name()).isEqualTo("node");
            assertThat(caller.may(ADMIN)).isTrue();
            assertThat(access.identifyNode(null, null).join()).isEmpty();
        }
    }

    @Test
    void aUserWhoIsAddedCanUseTheShellUntilRemoved() throws IOException {
        Path users = cluster.directory.resolve("users");
        Certificates files = cluster.certificates;
        StringWriter output = new StringWriter();
        PrintWriter out = new PrintWriter(output);
        String[] shell = {
            "shell",
            cluster.first.api().url(),
            "-u",
            "new",
            "-p",
            "hunter2",
            "--cacert",
            files.file("ca.pem"),
            "--cert",
            files.file("user.pem"),
            "--key-file",
            files.file("user.old"),
            "-e",
            "SHOW TABLES;"
        };

        Files.writeString(users, "new: hunter2,read\n", StandardOpenOption.APPEND);
        Eventually.holds(() ->
                assertThat(Millrace.run(out, out, shell)).as(output::toString).isZero());
        assertThat(Millrace.run(out, out, "user", "remove", "new", "--users", users.toString()))
                .isZero();
        Eventually.holds(() -> assertThat(Millrace.run(out, out, shell)).isOne());
        assertThat(output.toString()).contains("safe_t", "was not accepted");
    }

    @Test
    void aRemovedUserLosesTheConnectionsThatAreOpen() throws IOException, SQLException {
        Path users = cluster.directory.resolve("users");
        Files.writeString(users, "leaver: leaver-hunter2,write\n", StandardOpenOption.APPEND);
        Eventually.holds(() ->
                assertThat(as(cluster.first, "leaver").get("/info").status()).isEqualTo(200));

        try (Connection postgres = postgres(cluster.first, "leaver", "leaver-hunter2");
                RawSocket inserts = raw("POST /inserts-stream", "leaver", "Content-Length: 1000")) {
            inserts.send("{\"target\": \"s\"}\n").await("200 OK");
            assertThat(isDenied(postgres, "SELECT 1")).isFalse();
            new UsersFile(users).remove("leaver");

            Eventually.holds(() -> assertThat(isDenied(postgres, "SELECT 1")).isTrue());
            for (String described : List.of("SELECT * FROM t", "SHOW STREAMS")) {
                assertThatThrownBy(() -> postgres.prepareStatement(described).getMetaData())
                        .hasMessageContaining("may not read");
            }
            assertThat(inserts.send("{\"k\": \"k0\"}\n").await("}")).contains("40300");
        }
    }

    /** The head of a request to the first node, under a name. */
    private static RawSocket raw(String route, String user, String header) {
        return new RawSocket(admin.url(), http.sslContext().getSocketFactory())
                .send("%s HTTP/1.1\r\nHost: node.example\r\nAuthorization: %s\r\n%s\r\n\r\n"
                        .formatted(route, basic(user, user + "-hunter2"), header));
    }

    @ParameterizedTest
    @CsvSource({
        "GET /info, https://node.example, 200 OK",
        "GET /info, https://app.example, access-control-allow-origin: https://app.example",
        "OPTIONS /ksql, https://app.example, 204 No Content",
        "OPTIONS /ksql, https://app.example.org, 403 Forbidden"
    })
    void onlyItsOwnPagesAndTheListedOnesGetIn(String route, String origin, String expected) {
        try (RawSocket browser = raw(route, "read", "Origin: " + origin)) {
            assertThat(browser.await("\r\n\r\n")).contains(expected);
        }
    }

    @Test
    void takesOnlyTheListedVersionsOfTlsAndCiphers() throws IOException {
        URI url = URI.create(cluster.second.api().url());
        List<String> taken = new ArrayList<>();
        for (String cipher : List.of(SecuredCluster.CIPHER, SecuredCluster.OLDER_CIPHER, "TLS_AES_256_GCM_SHA384")) {
            try (SSLSocket socket =
                    (SSLSocket) http.sslContext().getSocketFactory().createSocket(url.getHost(), url.getPort())) {
                socket.setEnabledCipherSuites(new String[] {cipher});
                if (catchThrowable(socket::startHandshake) == null) {
                    taken.add(cipher);
                }
            }
        }
        assertThat(taken).containsExactly(SecuredCluster.CIPHER);
    }

    @Test
    void aNodeChecksTheNameInAnothersCertificate() {
        Map<String, String> settings = new HashMap<>(cluster.tls("node.p12"));
        settings.put("millrace.tls", "true");
        Vertx vertx = Vertx.vertx();
        try (Access access = new Access(settings)) {
            NetClient client = vertx.createNetClient();
            ConnectOptions other = new ConnectOptions()
                    .setPort(URI.create(admin.url()).getPort())
                    .setSsl(true)
                    .setSslOptions(access.tls().orElseThrow().client());

            client.connect(other.setHost("127.0.0.1")).await();
            assertThatThrownBy(() -> client.connect(other.setHost("localhost")).await())
                    .isInstanceOf(SSLHandshakeException.class);
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void bothNodesServeAllRowsWithTheDocumentedAcls() {
        Kafka.await(cluster.kafka
                .admin()
                .createTopics(Stream.of("source", "closed")
                        .map(name -> new NewTopic(name, 2, (short) 1))
                        .toList())
                .all());
        cluster.kafka.write(
                List.of(new ProducerRecord<>("source", "{\"k\": \"k0\"}"), new ProducerRecord<>("source", "?")));
        String query = admin.startQuery("""
                SET 'auto.offset.reset'='earliest';
                CREATE STREAM events (k STRING) WITH (kafka_topic='source', value_format='JSON');
                CREATE TABLE counts WITH (kafka_topic='safe_counts') AS SELECT k, COUNT(*) AS n FROM events GROUP BY k;""");
        as(cluster.second, "write")
                .insert(
                        "s",
                        IntStream.range(0, 20)
                                .mapToObj(k -> "{\"k\": \"k" + k + "\", \"v\": 1}")
                                .toList());

        Eventually.holds(() -> assertThat(admin.rows("SELECT DISTINCT node FROM millrace_tasks;"))
                .hasSize(2));
        for (Node node : List.of(cluster.first, cluster.second)) {
            as(node, "read").awaitRows("SELECT COUNT(*) FROM t;", "[20]");
            as(node, "read").awaitRows("SELECT * FROM counts;", "[\"k0\",1]");
        }
        admin.awaitCaughtUp(query);
        Eventually.holds(
                () -> assertThat(cluster.kafka.read("safe_ksql_processing_log")).isNotEmpty());
        admin.ksql("SHOW TOPICS EXTENDED; DESCRIBE counts EXTENDED; DROP TABLE counts DELETE TOPIC;");
        Eventually.holds(() -> assertThat(cluster.kafka.topics()).noneMatch(topic -> topic.matches("(?i).*counts.*")));
        assertThat(admin.tryKsql("CREATE STREAM c (k STRING) WITH (kafka_topic='closed', value_format='JSON');")
                        .errorCode())
                .isEqualTo(40301);
        assertThat(cluster.second.output())
                .contains("the user 'write' began to insert into S")
                .doesNotContain("uthoriz");
    }

    @Test
    void aRequestChoosesNoBrokerRegistryClassOrPathAndNoSecretShows() {
        String own = "127.0.0.1:" + connect.getAddress().getPort();
        Map<String, String> properties = Map.of(
                "bootstrap.servers",
                own,
                "ksql.schema.registry.url",
                "http://" + own + "/hunter2",
                "ksql.connect.url",
                "http://" + own + "/hunter2",
                "ksql.streams.consumer.interceptor.classes",
                "no.such.hunter2",
                "ksql.streams.state.dir",
                cluster.directory + "/hunter2",
                "sasl.jaas.config",
                "hunter2");
        List<String> shown = new ArrayList<>();
        for (String sql : List.of(
                "CREATE /*" + " ".repeat(5_000) + "*/ STREAM copy WITH (kafka_topic='safe_copy') AS SELECT * FROM s;",
                "EXPLAIN SELECT * FROM copy;",
                CONNECTOR.replace(" c ", " accepted ") + ";",
                "INSERT INTO copy VALUES ('a private row', 0); SHOW PROPERTIES; SHOW QUERIES EXTENDED;",
                "SET 'ssl.key.password'='hunter2'; SHOW PROPERTIES; DESCRIBE CONNECTOR c;")) {
            Api.Reply reply = admin.post("/ksql", Api.json(Map.of("ksql", sql, "streamsProperties", properties)));
            assertThat(reply.status()).as(reply.body()).isEqualTo(200);
            shown.add(reply.body());
        }
        for (String sql : List.of(
                CONNECTOR,
                "EXPLAIN " + CONNECTOR,
                CONNECTOR.replace("d'=", "d' "),
                CONNECTOR.replace("SINK", "/**/ SINK /**/"),
                "ALTER SYSTEM 'sasl.jaas.config'='hunter2'",
                "SET 'my.password'='hunter2'")) {
            shown.add(admin.tryKsql(sql + ";").body());
            shown.add(as(cluster.first, "read").tryKsql(sql + ";").body());
        }
        assertThat(cluster.kafka.read(COMMAND_TOPIC))
                .map(command -> Kafka.text(command.value()))
                .anyMatch(command -> command.contains("safe_copy"))
                .noneMatch(command -> command.contains("hunter2"));
        shown.addAll(List.of(admin.get("/metrics").body(), cluster.first.output(), cluster.second.output()));

        assertThat(shown).noneMatch(text -> text.contains("hunter2"));
        assertThat(ASKED).contains("/connectors").noneMatch(path -> path.contains("hunter2"));
        assertThat(cluster.directory.resolve("hunter2")).doesNotExist();
        assertThat(cluster.kafka.read("safe_copy")).isNotEmpty();
        assertThat(cluster.first.output())
                .contains(
                        "the user 'admin' ran CREATE STREAM COPY",
                        "the user 'admin' ran INSERT INTO COPY",
                        "the user 'admin' got INVALID_PROPERTY for CREATE SINK CONNECTOR C",
                        "the user 'read' was refused CREATE SINK CONNECTOR C")
                .doesNotContain("a private row");
    }

    @Test
    void aStartThatKafkaRefusesSaysWhyWithoutThePassword(@TempDir Path data) {
        Map.of("password=\"hunter2\";", "Authentication failed", "password=my hunter2;", "is malformed")
                .forEach((password, reason) -> assertThatThrownBy(() -> MillraceServer.start(ServerOptions.of(Map.of(
                                ServerOptions.DATA_DIR,
                                data.toString(),
                                ServerOptions.PORT,
                                "0",
                                ServerOptions.BOOTSTRAP_SERVERS,
                                cluster.guardedKafka,
                                "security.protocol",
                                "SASL_SSL",
                                "ssl.truststore.location",
                                cluster.certificates.file("ca.pem"),
                                "ssl.truststore.type",
                                "PEM",
                                "sasl.mechanism",
                                "PLAIN",
                                "sasl.jaas.config",
                                SecuredCluster.PLAIN + "username=\"millrace\" " + password))))
                        .hasMessageContaining(reason)
                        .hasMessageNotContaining("hunter2"));
    }
}
