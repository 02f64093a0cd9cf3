package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds {@code examples/extension} as a user would, and runs its jar in a packaged server. */
@Tag("slow")
class ExtensionTest {
    private static final long QUIET_MILLIS = 400;
    private static final int PAYMENTS = 30_000;

    private static Path project;
    private static String jars;
    private static Path packaged;

    /** Against a repository of its own, in which the extension API is all there is of Millrace. */
    @BeforeAll
    static void build(@TempDir Path scratch) throws IOException {
        project = scratch.resolve("my extension");
        Daemon.run(
                List.of("cp", "-r", Node.CHECKOUT.resolve("examples/extension").toString(), project.toString()));
        Path repository = Node.CHECKOUT.resolve("system-tests/target/example-repository");
        Path parent = Files.createDirectories(repository.resolve("io/millrace/millrace/0.1.0-SNAPSHOT"));
        Path api = Files.createDirectories(repository.resolve("io/millrace/millrace-extension-api/0.1.0-SNAPSHOT"));
        Files.copy(
                Node.CHECKOUT.resolve("pom.xml"),
                parent.resolve("millrace-0.1.0-SNAPSHOT.pom"),
                StandardCopyOption.REPLACE_EXISTING);
        String stem = api.resolve("millrace-extension-api-0.1.0-SNAPSHOT").toString();
        Files.copy(
                Node.CHECKOUT.resolve("extension-api/pom.xml"),
                Path.of(stem + ".pom"),
                StandardCopyOption.REPLACE_EXISTING);
        String classes = Node.CHECKOUT.resolve("extension-api/target/classes").toString();
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "cf", stem + ".jar", "-C", classes, "."))
                .isZero();
        String log = Daemon.run(List.of(
                "env",
                "MAVEN_OPTS=-XX:TieredStopAtLevel=1",
                Programs.require("mvn").toString(),
                "--batch-mode",
                "--no-transfer-progress",
                "-Dmaven.repo.local=" + repository,
                "--file",
                project.toString(),
                "package"));
        assertThat(log).contains("Tests run: 2, Failures: 0");
        packaged = Archive.home();
        jars = project.resolve("target").toString();
    }

    @Test
    void itsOwnScriptPasses() {
        String script = project.resolve("src/test/sql/payments.sql").toString();
        assertThat(Daemon.run(List.of(packaged.resolve("bin/millrace").toString(), "test", "--ext-dir", jars, script)))
                .isEqualTo("2 passed, 0 failed\n");
    }

    @Test
    void aProcessorGivesTheSameRowsAcrossAKillAndAMoveAndAvoidsANodeWithoutIt(@TempDir Path data) {
        Kafka kafka = Node.shared().kafka();
        List<ProducerRecord<String, String>> payments = payments();
        try (Node first = node(data.resolve("first"), kafka, "--ext-dir", jars)) {
            String query = first.api().startQuery("""
                    CREATE STREAM paid (card STRING KEY, amount BIGINT) WITH (kafka_topic='paid', partitions=4, value_format='JSON');
                    CREATE STREAM disturbed AS SELECT * FROM bursts(TABLE paid PARTITION BY card, %d);""".formatted(QUIET_MILLIS));
            kafka.write(payments.subList(0, 10_000));
            Eventually.holds(() -> assertThat(kafka.read("DISTURBED")).isNotEmpty());
            kafka.write(payments.subList(10_000, 15_000));
            first.kill();
            first.restart();
            try (Node lacking = node(data.resolve("lacking"), kafka)) {
                Eventually.holds(() -> assertThat(lacking.output()).contains(query, "lacks function BURSTS"));
                kafka.write(payments.subList(15_000, 20_000));
                first.api().awaitCaughtUp(query);
                assertThat(placement(first, query)).containsOnlyKeys(address(first));
                try (Node heir = node(data.resolve("heir"), kafka, "--ext-dir", jars)) {
                    kafka.write(payments.subList(20_000, 25_000));
                    first.stop();
                    kafka.write(payments.subList(25_000, payments.size()));
                    String calm = heir.api().startQuery("""
                            SET 'auto.offset.reset'='earliest';
                            CREATE STREAM calm AS SELECT * FROM bursts(TABLE paid PARTITION BY card, %d);""".formatted(QUIET_MILLIS));
                    heir.api().awaitCaughtUp(calm);
                    Eventually.holds(() -> assertThat(byCard(kafka, "CALM")).isEqualTo(expected(payments)));
                    Eventually.holds(
                            () -> assertThat(byCard(kafka, "DISTURBED")).isEqualTo(expected(payments)));
                    assertThat(placement(heir, query)).containsOnlyKeys(address(heir));
                }
            }
        }
    }

    private static Node node(Path data, Kafka kafka, String... flags) {
        return Node.startPackaged(
                packaged,
                data,
                Stream.concat(
                                Stream.of(
                                        "--service-id",
                                        "extended_",
                                        "--bootstrap-servers",
                                        kafka.address(),
                                        "-D",
                                        "millrace.slots=4"),
                                Stream.of(flags))
                        .toArray(String[]::new));
    }

    private static String address(Node node) {
        return node.api().url().substring("http://".length());
    }

    private static Map<String, Integer> placement(Node node, String query) {
        return node.api()
                .get("/clusterStatus")
                .json()
                .at("/queries/" + query + "/nodes")
                .propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, tasks -> tasks.getValue().asInt()));
    }

    /** A payment a millisecond, and then in every partition one that ends all bursts. */
    private static List<ProducerRecord<String, String>> payments() {
        Random random = new Random(10);
        long start = System.currentTimeMillis();
        return IntStream.range(0, PAYMENTS + 40)
                .mapToObj(n -> new ProducerRecord<>(
                        "paid",
                        null,
                        start + (n < PAYMENTS ? n : 2 * PAYMENTS),
                        n < PAYMENTS ? "card" + random.nextInt(300) : "last" + n,
                        "{\"amount\":" + random.nextInt(1000) + "}"))
                .toList();
    }

    private static Map<String, List<String>> expected(List<ProducerRecord<String, String>> payments) {
        Map<String, List<String>> bursts = new TreeMap<>();
        payments.subList(0, PAYMENTS).stream()
                .collect(Collectors.groupingBy(ProducerRecord::key))
                .forEach((card, own) -> {
                    long count = 0;
                    long total = 0;
                    for (int at = 0; at < own.size(); at++) {
                        count++;
                        total += Api.parse(own.get(at).value()).path("amount").asLong();
                        long end = own.get(at).timestamp() + QUIET_MILLIS;
                        if (at == own.size() - 1 || own.get(at + 1).timestamp() >= end) {
                            bursts.computeIfAbsent(card, unused -> new ArrayList<>())
                                    .add(end + " {\"PAYMENTS\":" + count + ",\"TOTAL\":" + total + "}");
                            count = 0;
                            total = 0;
                        }
                    }
                });
        return bursts;
    }

    private static Map<String, List<String>> byCard(Kafka kafka, String topic) {
        return kafka.read(topic).stream()
                .collect(Collectors.groupingBy(
                        record -> Kafka.text(record.key()),
                        TreeMap::new,
                        Collectors.mapping(
                                record -> record.timestamp() + " " + Kafka.text(record.value()), Collectors.toList())));
    }
}
