package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.client.Failure;
import io.millrace.client.Millrace;
import io.millrace.client.Refusal;
import io.millrace.client.Row;
import io.millrace.client.Subscription;
import io.millrace.extension.SqlFunction;
import io.millrace.server.EmbeddedMillrace;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Millrace inside a program, with that program's functions. */
class EmbeddedTest {
    private static final Map<Integer, CompletableFuture<Integer>> ASKED = new ConcurrentHashMap<>();
    private static final CountDownLatch RELEASE = new CountDownLatch(1);

    private static EmbeddedMillrace millrace;

    record Order(String shop, BigDecimal amount, Instant placed) {}

    record Sales(String shop, long n, BigDecimal total) {}

    @SqlFunction(name = "ask", concurrency = 3, timeoutMillis = 600_000)
    public static CompletableFuture<Integer> ask(int question) {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        ASKED.put(question, answer);
        return answer;
    }

    @SqlFunction(name = "deaf")
    public static int deaf(int value) {
        while (true) {
            try {
                RELEASE.await();
                return value;
            } catch (InterruptedException ignored) {
                // As careless code does.
            }
        }
    }

    @BeforeAll
    static void start() {
        millrace = EmbeddedMillrace.start(Map.of("millrace.function.timeout.seconds", "2"), EmbeddedTest.class);
    }

    @AfterAll
    static void stop() {
        RELEASE.countDown();
        millrace.close();
    }

    @Test
    void runsStatementsInsertsReadsAndSubscribesAsARemoteClientDoes() throws InterruptedException {
        Instant placed = Instant.parse("2024-03-09T08:00:00.120Z");
        millrace.execute("""
                CREATE STREAM orders (shop STRING, amount DECIMAL(20, 2), placed TIMESTAMP)
                  WITH (kafka_topic='orders', partitions=2, value_format='JSON');
                CREATE TABLE sales AS SELECT shop, COUNT(*) AS n, SUM(amount) AS total FROM orders GROUP BY shop""");
        try (Millrace remote = Millrace.connect(millrace.url());
                Subscription orders = remote.subscribe("SELECT * FROM orders EMIT CHANGES LIMIT 1")) {
            Order order = new Order("o'mill", new BigDecimal("12345678901234567.50"), placed);
            remote.insert("orders", List.of(order));
            assertThat(orders.next().as(Order.class)).isEqualTo(order);
            assertThat(orders.next()).isNull();
        }
        millrace.insert("orders", List.of(Map.of("shop", "o'mill", "amount", 1)));
        Row row =
                millrace.query("SELECT * FROM sales WHERE shop = $1", "o'mill").get(0);
        assertThat(row.as(Sales.class)).isEqualTo(new Sales("o'mill", 2, new BigDecimal("12345678901234568.50")));
        assertThat(row.get("n", Integer.class)).isEqualTo(2);
        assertThatThrownBy(() -> row.get("total", Long.class)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> millrace.query("SELECT nothing FROM sales"))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("NOTHING");
        assertThatThrownBy(() -> millrace.insert("orders", List.of(Map.of(), Map.of("amount", "much"))))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("1 of 2 rows");
    }

    @Test
    void aClosedSubscriptionHasEnded() throws InterruptedException {
        millrace.execute("CREATE STREAM quiet (n INT) WITH (kafka_topic='quiet', partitions=1, value_format='JSON')");
        Subscription rows = millrace.subscribe("SELECT n FROM quiet EMIT CHANGES");
        rows.close();
        assertThat(rows.isReadyWithin(Duration.ZERO)).isTrue();
        assertThat(rows.next()).isNull();
    }

    @Test
    void futuresAreBoundedKeepOrderAndAreAskedForAgainAfterARestart() throws InterruptedException {
        String query = millrace.execute("""
                CREATE STREAM questions (n INT) WITH (kafka_topic='questions', partitions=1, value_format='JSON');
                CREATE STREAM answers AS SELECT ask(n) AS n FROM questions""").get(1).at("/commandStatus/queryId").asText();
        try (Subscription answers = millrace.subscribe("SELECT n FROM answers EMIT CHANGES")) {
            millrace.insert(
                    "questions",
                    IntStream.range(0, 5).mapToObj(n -> Map.of("n", n)).toList());
            Eventually.holds(() -> assertThat(ASKED).containsOnlyKeys(0, 1, 2));
            ASKED.get(2).complete(-1);
            ASKED.get(0).complete(100);
            assertThat(answers.next().get("n", Integer.class)).isEqualTo(100);
            Eventually.holds(() -> assertThat(ASKED).containsOnlyKeys(0, 1, 2, 3));

            millrace.execute("PAUSE " + query);
            ASKED.clear();
            millrace.execute("RESUME " + query);
            Eventually.holds(() -> {
                ASKED.forEach((question, answer) -> answer.complete(100 + question));
                assertThat(ASKED)
                        .containsOnlyKeys(1, 2, 3, 4)
                        .allSatisfy((question, answer) -> assertThat(answer).isDone());
            });
            for (int n = 101; n <= 104; n++) {
                assertThat(answers.next().get("n", Integer.class)).isEqualTo(n);
            }
        }
        assertThatThrownBy(() -> millrace.query("SELECT ask(n) FROM questions"))
                .hasMessageContaining("returns a future");
    }

    @Test
    void aCallThatIgnoresInterruptionShowsInTheHealthCheckWithItsQuery() throws InterruptedException {
        Api api = new Api(millrace.url());
        String query = api.startQuery("""
                CREATE STREAM calls (n INT) WITH (kafka_topic='calls', partitions=1, value_format='JSON');
                CREATE STREAM returns AS SELECT deaf(n) AS n FROM calls;""");
        millrace.insert("calls", List.of(Map.of("n", 7)));
        Eventually.holds(() -> assertThat(api.get("/healthcheck").body()).contains(query, "EmbeddedTest.deaf"));
        RELEASE.countDown();
        api.awaitRows("SELECT n FROM returns;", "[7]");
    }
}
