package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Pull queries on two real nodes. The first also holds the broker, so only the second is ever stopped. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PullRoutingTest {
    private static final int KEYS = 3_000;
    private static final String PADDING = "x".repeat(4_000);

    private static Node first;
    private static Node second;

    @BeforeAll
    static void startNodes(@TempDir Path directory) {
        first = Node.start(directory.resolve("first"), "-D", "num.standby.replicas=1");
        second = Node.start(
                directory.resolve("second"),
                "-D",
                "num.standby.replicas=1",
                "--bootstrap-servers",
                first.kafka().address());
        first.api().ksql("""
                CREATE STREAM visits (id INT KEY, page INT) WITH (kafka_topic='visits', partitions=6, format='JSON');
                CREATE TABLE pages AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;
                """);
        first.api()
                .insert(
                        "visits",
                        IntStream.range(0, KEYS)
                                .mapToObj(n -> "{\"id\":" + n % 7 + ",\"page\":" + n + "}")
                                .toList());
        Eventually.holds(
                () -> assertThat(first.api().rows("SELECT * FROM pages;")).hasSize(KEYS));
    }

    @AfterAll
    static void stopNodes() {
        Stream.of(second, first).filter(Objects::nonNull).forEach(Node::close);
    }

    @Test
    @Order(1)
    void eitherNodeGivesWholeAnswers() {
        for (Api api : List.of(first.api(), second.api())) {
            for (int page = 0; page < 30; page++) {
                assertThat(api.rows("SELECT * FROM pages WHERE page = " + page + ";"))
                        .containsExactly("[" + page + ",1]");
            }
            assertThat(api.rows("SELECT page FROM pages WHERE page IN (5, 6, 7, 8, 9, 5, -1);"))
                    .containsExactlyInAnyOrder("[5]", "[6]", "[7]", "[8]", "[9]");
            assertThat(api.rows("SELECT page FROM pages WHERE page > 2996;"))
                    .containsExactlyInAnyOrder("[2997]", "[2998]", "[2999]");
            assertThat(api.rows("SELECT page FROM pages LIMIT 2000;"))
                    .hasSize(2_000)
                    .doesNotHaveDuplicates();
            assertThat(api.rows("SELECT page, '" + PADDING + "' FROM pages;"))
                    .hasSize(KEYS)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    @Order(2)
    void aKeyIsFoundWhereverItsProducerPutIt() {
        first.api()
                .ksql(
                        "CREATE TABLE odd (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='odd', partitions=4, value_format='JSON');");
        first.kafka()
                .write(IntStream.range(0, 12)
                        .mapToObj(n -> new ProducerRecord<>("odd", n % 4, "k" + n, "{\"v\":" + n + "}"))
                        .toList());

        for (Api api : List.of(second.api(), first.api())) {
            for (int n = 0; n < 12; n++) {
                assertThat(api.rows("SELECT v FROM odd WHERE k = 'k" + n + "';"))
                        .containsExactly("[" + n + "]");
            }
            assertThat(api.rows("SELECT v FROM odd WHERE k = 'none';")).isEmpty();
        }
    }

    @Test
    @Order(4)
    void noReadFailsWhileANodeIsRestarted() {
        CompletableFuture<Void> restart = CompletableFuture.runAsync(() -> {
            second.stop();
            second.restart();
        });
        for (int page = 0; !restart.isDone(); page = (page + 1) % KEYS) {
            assertThat(first.api().rows("SELECT n FROM pages WHERE page = " + page + ";"))
                    .containsExactly("[1]");
            assertThat(first.api().rows("SELECT page FROM pages WHERE page < 50;"))
                    .hasSize(50);
        }
        restart.join();
    }

    @Test
    @Order(5)
    void aScanGoesOnFromWhereADeadNodeLeftIt() throws IOException {
        List<String> pages = new ArrayList<>();
        try (Api.Feed scan = first.api().push("SELECT page, '" + PADDING.repeat(10) + "' FROM pages;", Api.DELIMITED)) {
            scan.next();
            for (String row = scan.next(); row != null; row = scan.next()) {
                pages.add(row.substring(0, row.indexOf(',')));
                if (pages.size() == 200) {
                    second.kill();
                }
            }
        }
        assertThat(pages)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, KEYS).mapToObj(n -> "[" + n).toList());
    }
}
