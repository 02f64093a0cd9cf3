package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** One cluster's life under load: it grows to three nodes, is restarted node by node, and loses one. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
    private static final String SERVICE = "growing_";

    /** So many that each of two partitions is worth warming up. */
    private static final int ARCHIVED = 130_000;

    private static final List<Node> NODES = new ArrayList<>();
    private static Path directory;
    private static Kafka kafka;
    private static Traffic traffic;
    private static String totals;
    private static String archive;

    @BeforeAll
    static void startOneNode(@TempDir Path scratch) {
        directory = scratch;
        kafka = Node.shared().kafka();
        Api api = join().api();
        totals = api.startQuery("""
                CREATE STREAM ticks (k STRING KEY, n BIGINT) WITH (kafka_topic='ticks', partitions=12, value_format='JSON');
                CREATE TABLE tick_totals AS SELECT k, COUNT(*) AS c, SUM(n) AS total FROM ticks GROUP BY k;""");
        api.ksql("CREATE TABLE tick_parity AS SELECT n % 2 AS odd, COUNT(*) AS c FROM ticks GROUP BY n % 2;");
        archive = api.startQuery("""
                CREATE STREAM filed (k STRING KEY, n INT) WITH (kafka_topic='filed', partitions=2, value_format='JSON');
                CREATE TABLE archive AS SELECT k, COUNT(*) AS c FROM filed GROUP BY k;""");
        kafka.write(IntStream.range(0, ARCHIVED)
                .mapToObj(n -> new ProducerRecord<>("filed", "f" + n, "{}"))
                .toList());
        api.awaitCaughtUp(archive);
        traffic = new Traffic(kafka, "ticks");
    }

    private static Node join() {
        Node node = Node.start(
                directory.resolve("node" + NODES.size()),
                "--service-id",
                SERVICE,
                "--bootstrap-servers",
                kafka.address());
        NODES.add(node);
        return node;
    }

    @AfterAll
    static void stop() {
        NODES.forEach(Node::close);
        if (traffic != null) {
            traffic.close();
        }
    }

    private static String address(Node node) {
        return node.api().url().substring("http://".length());
    }

    private static JsonNode status(Node node) {
        return node.api().get("/clusterStatus").json();
    }

    /** Until every node says that they all run so many of the query's tasks. */
    private static void awaitTasksEach(String query, int tasks) {
        Map<String, Integer> even = NODES.stream().collect(Collectors.toMap(ClusterTest::address, node -> tasks));
        for (Node node : NODES) {
            Eventually.holds(() ->
                    assertThat(status(node).at("/queries/" + query + "/nodes")).isEqualTo(Api.parse(Api.json(even))));
        }
    }

    @Test
    @Order(1)
    void twelveTasksAreSharedByOneNodeThenTwoThenThree() {
        awaitTasksEach(totals, 12);

        Node second = join();
        awaitTasksEach(totals, 6);
        awaitTasksEach(archive, 1);
        assertThat(second.api().rows("SELECT k FROM archive;")).hasSize(ARCHIVED);
        assertThat(second.output())
                .as("large state is copied before it moves")
                .doesNotContainPattern(archive + ".* is restoring offsets 0 ");

        join();
        awaitTasksEach(totals, 4);
        assertThat(status(second).path("clusterStatus")).hasSize(3).allSatisfy(node -> {
            assertThat(node.path("hostAlive").asBoolean()).isTrue();
            assertThat(node.at("/activeStandbyPerQuery/" + totals + "/activePartitions"))
                    .hasSize(4);
        });
    }

    @Test
    @Order(2)
    void aRollingRestartFailsNoPullQuery() {
        for (Node restarted : NODES) {
            CompletableFuture<Void> restart = CompletableFuture.runAsync(() -> {
                restarted.stop();
                restarted.restart();
                awaitTasksEach(totals, 4);
            });
            List<Api> live = NODES.stream()
                    .filter(node -> node != restarted)
                    .map(Node::api)
                    .toList();
            try {
                for (int round = 0; !restart.isDone(); round++) {
                    Api api = live.get(round % live.size());
                    assertThat(api.rows("SELECT c FROM tick_totals WHERE k = 'k" + round % Traffic.KEYS + "';"))
                            .hasSize(1);
                    assertThat(api.rows("SELECT c FROM archive WHERE k = 'f" + round + "';"))
                            .containsExactly("[1]");
                    assertThat(api.rows("SELECT k FROM tick_totals;"))
                            .hasSize(Traffic.KEYS)
                            .doesNotHaveDuplicates();
                    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                }
            } finally {
                restart.join();
            }
        }
    }

    @Test
    @Order(3)
    void aDeadNodeIsFencedAndItsTasksGoToTheOthers() {
        Node dead = NODES.remove(NODES.size() - 1);
        String nodeId = status(dead)
                .path("clusterStatus")
                .path(address(dead))
                .path("nodeId")
                .asText();
        String producer = "_confluent-ksql-" + SERVICE + "millrace_" + nodeId + "-0";
        dead.kill();
        awaitTasksEach(totals, 6);

        assertThat(status(NODES.get(0))
                        .path("clusterStatus")
                        .path(address(dead))
                        .path("hostAlive")
                        .asText())
                .isEqualTo("false");
        // Only a new producer under its id leaves this state. Its own transactions, and their timeouts, do not.
        Eventually.holds(() -> assertThat(Kafka.await(kafka.admin()
                                .describeTransactions(List.of(producer))
                                .description(producer))
                        .state())
                .isEqualTo(TransactionState.EMPTY));
    }

    @Test
    @Order(4)
    void everyRecordWasCountedOnce() {
        long sent = traffic.stop();
        long each = sent / Traffic.KEYS;
        assertThat(NODES).hasSize(2);
        String[] expected = IntStream.range(0, Traffic.KEYS)
                .mapToObj(key ->
                        "[\"k%d\",%d,%d]".formatted(key, each, key * each + Traffic.KEYS * each * (each - 1) / 2))
                .toArray(String[]::new);
        for (Node node : NODES) {
            node.api().awaitRows("SELECT * FROM tick_totals;", expected);
            node.api().awaitRows("SELECT * FROM tick_parity;", "[0," + sent / 2 + "]", "[1," + sent / 2 + "]");
        }

        Map<String, Long> counts = new HashMap<>();
        for (var record : kafka.read("TICK_TOTALS")) {
            long count = Api.parse(Kafka.text(record.value())).path("C").asLong();
            assertThat(count).isGreaterThan(counts.getOrDefault(Kafka.text(record.key()), 0L));
            counts.put(Kafka.text(record.key()), count);
        }
        assertThat(counts.values()).hasSize(Traffic.KEYS).containsOnly(each);
    }

    @Test
    @Order(5)
    void consumedRepartitionRecordsLeaveKafka() {
        String topic = kafka.topics().stream()
                .filter(name -> name.contains("TICK_PARITY") && name.endsWith("-repartition"))
                .findAny()
                .orElseThrow();
        Eventually.holds(() -> assertThat(kafka.read(topic)).isEmpty());
    }
}
