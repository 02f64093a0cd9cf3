package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.millrace.planner.Action;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.connect.Connect;
import io.millrace.sql.Secrets;
import io.millrace.sql.SqlParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The answers that a real worker seldom gives. {@link ChangeCaptureTest} has a real one. */
class ConnectorsTest {
    private static final String CREATE =
            "CREATE SINK CONNECTOR %s `to s3/b` WITH ('connector.class'='S3', \"tasks.max\"=2);";

    private record Answer(int status, String body) {}

    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final Map<String, String> configuration = new HashMap<>();
    private HttpServer worker;

    /** With no answer left, it stays silent. */
    @BeforeEach
    void start() throws IOException {
        worker = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        worker.createContext("/", exchange -> {
            requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            Answer answer = answers.poll();
            if (answer != null) {
                exchange.sendResponseHeaders(answer.status(), 0);
                exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
                exchange.close();
            }
        });
        worker.start();
        configuration.put(
                "ksql.connect.url", "http://127.0.0.1:" + worker.getAddress().getPort() + "/");
    }

    @AfterEach
    void stop() {
        worker.stop(0);
    }

    private Action run(String sql, Answer... replies) {
        answers.addAll(List.of(replies));
        Settings settings = Settings.ofServer(configuration);
        return new Connect(settings).perform((Action.Connector) Planner.plan(
                SqlParser.parse(sql).get(0).statement(), Catalog.EMPTY, topic -> Optional.empty(), settings));
    }

    @Test
    void waitsOutARebalanceAndDoesNotTakeItForANameInUse() {
        Action made = run(
                CREATE.formatted("IF NOT EXISTS"),
                new Answer(409, "{\"message\":\"Cannot complete request momentarily\"}"),
                new Answer(201, "{\"type\":\"sink\"}"));
        assertThat(made).isInstanceOf(Action.Connector.class);
        assertThat(requests)
                .hasSize(2)
                .allSatisfy(request -> assertThat(request)
                        .startsWith("POST /connectors null")
                        .contains("\"name\":\"to s3/b\"", "{\"connector.class\":\"S3\",\"tasks.max\":\"2\"}"));
    }

    @Test
    void sendsCredentialsAndKeepsANameInsideItsPathSegment(@TempDir Path directory) throws IOException {
        configuration.put("ksql.connect.basic.auth.credentials.source", "FILE");
        configuration.put(
                "ksql.connect.basic.auth.credentials.file",
                directory.resolve("login").toString());
        assertThatThrownBy(() -> run("DROP CONNECTOR c;")).hasMessageContaining("cannot be read");
        Files.writeString(directory.resolve("login"), "username=ann\r\npassword=pw\r\n");
        run("DROP CONNECTOR `../a b?`;", new Answer(200, ""));
        assertThat(requests).containsExactly("DELETE /connectors/%2E%2E%2Fa%20b%3F Basic YW5uOnB3 ");
    }

    @Test
    void saysWhatWentWrong() {
        String create = CREATE.formatted("");
        assertThatThrownBy(() -> run(create, new Answer(200, "<html>"))).hasMessageContaining("is not Kafka Connect");
        assertThatThrownBy(() -> run(create, new Answer(502, "Bad gateway"))).hasMessageContaining("502: Bad gateway");
        configuration.put("ksql.connect.request.timeout.ms", "50");
        assertThatThrownBy(() -> run(create)).hasMessageContaining("did not answer within 50 ms");
    }

    @Test
    void masksEveryValueButTheClassEvenInTextThatDoesNotParse() {
        assertThat(Secrets.maskStatement(
                        "create source connector c with ('connector.class' = 'A', \"p\"='it''s, so)', n=7, 'q'='open"))
                .isEqualTo(
                        "create source connector c with ('connector.class' = 'A', \"p\"='[hidden]', n='[hidden]', 'q'='[hidden]'");
        assertThat(Secrets.maskStatement("CREATE STREAM s WITH (SOURCE_CONNECTOR='c');"))
                .contains("'c'");
        assertThat(Secrets.maskProperty("connection.url", "jdbc:postgresql://db/x?password=pw"))
                .isEqualTo(Secrets.MASK);
        assertThat(Secrets.maskProperty("key.converter", "Json")).isEqualTo("Json");
    }
}
