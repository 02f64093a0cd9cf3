package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Push queries of every kind whose clients vanish at every stage leave nothing behind. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class AbandonedQueriesTest {
    private static final int QUERIES = Integer.getInteger("queries", 10_000);
    private static final int AT_ONCE = 100;
    private static final List<String> KINDS = List.of(
            "SELECT * FROM s EMIT CHANGES;",
            "SELECT * FROM t EMIT CHANGES;",
            "SELECT k, COUNT(*) FROM s GROUP BY k EMIT CHANGES;",
            "SELECT s.k, t.v FROM s JOIN t ON s.k = t.k EMIT CHANGES;",
            "SELECT * FROM t WHERE v > 5 EMIT CHANGES;");

    private record Use(long threads, long sockets, long heapBytes, long diskBytes) {}

    @Test
    void leaveNothingBehind(@TempDir Path directory) throws IOException {
        try (Node node = Node.start(directory)) {
            Api api = node.api();
            api.ksql("""
                    CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', partitions=2, value_format='JSON');
                    CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', partitions=2, value_format='JSON');
                    """);
            List<String> rows = IntStream.range(0, 20)
                    .mapToObj(n -> Api.json(Map.of("k", n, "v", n)))
                    .toList();
            api.insert("t", rows);
            abandon(api, 3 * AT_ONCE, rows); // What is loaded or started on first use is no leak.
            Use before = measure(node);

            abandon(api, QUERIES, rows);

            Eventually.holds(() -> {
                Use after = measure(node);
                System.out.println(before + " -> " + after);
                assertThat(after.threads()).isLessThanOrEqualTo(before.threads() + 2);
                assertThat(after.sockets()).isLessThanOrEqualTo(before.sockets() + 4);
                assertThat(after.heapBytes()).isLessThan(before.heapBytes() + (2 << 20));
                assertThat(after.diskBytes()).isLessThan(before.diskBytes() + (1 << 20));
            });
        }
    }

    private static void abandon(Api api, int queries, List<String> rows) throws IOException {
        URI url = URI.create(api.url());
        for (int first = 0; first < queries; first += AT_ONCE) {
            List<Socket> sockets = new ArrayList<>();
            for (int query = first; query < first + AT_ONCE; query++) {
                Socket socket = new Socket(url.getHost(), url.getPort());
                socket.setSoTimeout((int) Eventually.LIMIT.toMillis());
                socket.setSoLinger(query % 3 == 0, 0); // These end with a reset.
                socket.getOutputStream().write(request(query).getBytes(UTF_8));
                if (query % 7 == 0) {
                    socket.close();
                } else {
                    sockets.add(socket);
                }
            }
            for (Socket socket : sockets) {
                assertThat(new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine())
                        .containsAnyOf("200", "101");
            }
            api.insert("s", rows);
            for (Socket socket : sockets) {
                socket.close();
            }
        }
        Eventually.holds(
                () -> assertThat(api.ksql("SHOW QUERIES;").at("/0/queries")).isEmpty());
    }

    private static String request(int query) {
        String sql = KINDS.get(query % KINDS.size());
        String host = " HTTP/1.1\r\nHost: localhost\r\n";
        if (query % 4 == 0) {
            return "GET /ws/query?request=" + Api.encode(Api.json(Map.of("ksql", sql))) + host
                    + "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                    + "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
        }
        String body = Api.json(Map.of("sql", sql));
        String path = query % 4 == 1 && sql.contains("* FROM t") ? "/changes" : "/query-stream";
        return "POST " + path + host + "Content-Length: " + body.length() + "\r\n\r\n" + body;
    }

    private static Use measure(Node node) {
        // The histogram counts what a full collection leaves. Its last line is "Total", the objects and their bytes.
        String histogram = Tool.run("jcmd", Long.toString(node.pid()), "GC.class_histogram")
                .succeeded()
                .strip();
        Path process = Path.of("/proc/" + node.pid());
        try (Stream<Path> threads = Files.list(process.resolve("task"));
                Stream<Path> descriptors = Files.list(process.resolve("fd"));
                Stream<Path> state = Files.walk(node.dataDir().resolve("state"))) {
            return new Use(
                    threads.count(),
                    descriptors.filter(AbandonedQueriesTest::isSocket).count(),
                    Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)),
                    state.mapToLong(file -> file.toFile().length()).sum());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean isSocket(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
