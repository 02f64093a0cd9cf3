package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** examples/clickstream on two nodes, with seconds in place of the minutes that a session waits for. */
@Tag("slow")
class ClickstreamTest {
    private static final Path EXAMPLE = Node.CHECKOUT.resolve("examples/clickstream");
    private static final int VISITS = 200;
    private static final int VIEWS = 5 * VISITS;
    private static final int SUBSCRIBERS = 500;

    @Test
    void accountsForEveryClickAndServesPanelsAndScreensThroughARollingRestart(@TempDir Path directory)
            throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> clicks = Daemon.run(
                        List.of(java, EXAMPLE.resolve("Generate.java").toString(), "" + VISITS))
                .lines()
                .toList();
        Kafka kafka = Node.shared().kafka();
        String[] flags = {"--service-id", "clicks_", "--bootstrap-servers", kafka.address(), "-D", "millrace.slots=4"};
        ExecutorService screens = Executors.newCachedThreadPool();
        try (Node first = Node.start(directory.resolve("first"), flags);
                Node second = Node.start(directory.resolve("second"), flags)) {
            first.api()
                    .ksql(Files.readString(EXAMPLE.resolve("sources.sql"))
                            .replace("kafka_topic='", "kafka_topic='site_"));
            first.api()
                    .ksql(Files.readString(EXAMPLE.resolve("queries.sql"))
                            .replace("IDLE_TIMEOUT='1 MINUTE'", "IDLE_TIMEOUT='2 SECONDS'")
                            .replace("30 MINUTES, GRACE PERIOD 1 MINUTE", "2 SECONDS, GRACE PERIOD 10 SECONDS"));
            first.api().insert("raw_clicks", clicks.subList(0, 200));
            Eventually.holds(() ->
                    assertThat(second.api().rows("SELECT * FROM by_hour;")).isNotEmpty());
            AtomicReference<Api> serving = new AtomicReference<>(first.api());
            List<Future<List<String>>> seen = IntStream.range(0, SUBSCRIBERS)
                    .mapToObj(screen -> screens.submit(() -> watch(serving)))
                    .toList();

            restartWhilePolling(first, second, serving, clicks.subList(200, 600));
            restartWhilePolling(second, first, serving, clicks.subList(600, clicks.size()));

            List<String> all = IntStream.range(0, VIEWS)
                    .mapToObj(event -> "e" + event)
                    .sorted()
                    .toList();
            for (Future<List<String>> screen : seen) {
                assertThat(screen.get(Eventually.LIMIT.toSeconds(), TimeUnit.SECONDS).stream()
                                .sorted()
                                .toList())
                        .isEqualTo(all);
            }
            Api api = first.api();
            api.awaitRows("SELECT SUM(views) FROM by_hour;", "[" + VIEWS + "]");
            assertThat(api.rows("SELECT views FROM top_pages ORDER BY views DESC;"))
                    .isEqualTo(api.rows("SELECT COUNT(*) AS n FROM accepted GROUP BY page ORDER BY n DESC LIMIT 10;"));
            api.awaitRows(
                    "SELECT COUNT(*), SUM(views) FROM sessions;", "[%d,%d]".formatted(VISITS * 9 / 10, VIEWS * 9 / 10));
            api.awaitRows(
                    "SELECT records_out, records_filtered FROM millrace_queries WHERE sink_name = 'ACCEPTED';",
                    "[%d,%d]".formatted(VIEWS, VIEWS / 20));
            assertThat(kafka.read("bad_clicks"))
                    .hasSize(clicks.size() - VIEWS - VIEWS / 20)
                    .hasSize(VIEWS / 100);
        } finally {
            screens.shutdownNow();
        }
    }

    private static void restartWhilePolling(
            Node restarted, Node other, AtomicReference<Api> serving, List<String> clicks) {
        serving.set(other.api());
        CompletableFuture<Void> restart = CompletableFuture.runAsync(() -> {
            restarted.stop();
            restarted.restart();
        });
        other.api().insert("raw_clicks", clicks);
        while (!restart.isDone()) {
            assertThat(other.api().rows("SELECT section, SUM(views) FROM by_minute GROUP BY section;"))
                    .isNotEmpty();
            assertThat(other.api().rows("SELECT * FROM top_pages;")).hasSize(10);
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
        restart.join();
    }

    /** As a wall screen would: it applies rows when their token comes, and resumes wherever a node is serving. */
    private static List<String> watch(AtomicReference<Api> serving) {
        List<String> applied = new ArrayList<>();
        String token = "";
        while (applied.size() < VIEWS && !Thread.currentThread().isInterrupted()) {
            List<String> pending = new ArrayList<>();
            String path = "/changes?sql=" + Api.encode("SELECT eventId FROM accepted EMIT CHANGES;") + token;
            try (Api.Feed feed = serving.get().open(path)) {
                for (String line; applied.size() < VIEWS && (line = feed.lines().readLine()) != null; ) {
                    JsonNode message = line.isBlank() ? Api.parse("{}") : Api.parse(line);
                    if (message.has("row")) {
                        pending.add(message.at("/row/columns/0").asText());
                    } else if (message.has("token")) {
                        token = "&token=" + Api.encode(message.path("token").asText());
                        applied.addAll(pending);
                        pending.clear();
                    }
                }
            } catch (IOException | UncheckedIOException | CompletionException lost) {
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
        }
        return applied;
    }
}
