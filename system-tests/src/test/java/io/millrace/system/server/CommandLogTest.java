package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.Command;
import io.millrace.runtime.command.CommandBackup;
import io.millrace.runtime.command.CommandLog;
import io.millrace.system.server.Api.Reply;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test has a cluster of its own, by service id, on the shared broker. */
class CommandLogTest {
    private final Kafka kafka = Node.shared().kafka();

    @TempDir
    Path directory;

    private Node launch(String serviceId, String name, String... more) {
        return Node.launch(
                directory.resolve(name),
                Stream.concat(
                                Stream.of(
                                        "--bootstrap-servers=" + kafka.address(),
                                        "--service-id=" + serviceId,
                                        "-Dmillrace.slots=4"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private KafkaAccess access(String serviceId) {
        return new KafkaAccess(serviceId, Map.of("bootstrap.servers", kafka.address()));
    }

    private CommandLog open(KafkaAccess access) {
        return CommandLog.open(
                access,
                kafka.admin(),
                null,
                new CommandBackup(directory, UUID.randomUUID().toString()));
    }

    private static Optional<Command> command(CatalogChange change) {
        return Optional.of(new Command("", List.of(change), List.of(), Map.of(), List.of()));
    }

    @Test
    void aWriterThatIsOvertakenValidatesAgain() {
        KafkaAccess access = access("overtaken_");
        Kafka.await(kafka.admin()
                .createTopics(List.of(new NewTopic(CommandLog.topic(access), 1, (short) 1)))
                .all());
        Eventually.holds(() -> assertThat(kafka.topics()).contains(CommandLog.topic(access)));
        try (CommandLog slow = open(access);
                CommandLog quick = open(access)) {
            List<Long> validatedAt = new ArrayList<>();

            long offset = slow.submit(state -> {
                        validatedAt.add(state.offset());
                        if (validatedAt.size() == 1) {
                            quick.submit(same -> command(new CatalogChange.PutType("QUICK", SqlType.INTEGER)));
                        }
                        return command(new CatalogChange.PutType("SLOW" + validatedAt.size(), SqlType.INTEGER));
                    })
                    .orElseThrow();

            quick.catchUp().join();
            assertThat(validatedAt).containsExactly(-1L, 0L);
            assertThat(offset).isEqualTo(2);
            assertThat(quick.state().catalog().types())
                    .containsOnlyKeys("QUICK", "SLOW2")
                    .isEqualTo(slow.state().catalog().types());
        }
    }

    @Test
    void ofTwoNodesThatRaceToCreateOneNameOneWinsAndTheOtherLeavesNoTrace() {
        try (Node first = launch("race_", "first");
                Node second = launch("race_", "second")) {
            List<Api> nodes =
                    List.of(first.awaitHealth().api(), second.awaitHealth().api());
            nodes.get(0).ksql("CREATE STREAM s (v INT) WITH (kafka_topic='raced', partitions=2, value_format='JSON');");
            int rounds = 5;

            for (int round = 0; round < rounds; round++) {
                String sql = "CREATE TABLE race" + round + " AS SELECT v, COUNT(*) AS n FROM s GROUP BY v;";
                List<CompletableFuture<Reply>> replies = nodes.stream()
                        .map(api ->
                                CompletableFuture.supplyAsync(() -> api.tryKsql(sql), task -> new Thread(task).start()))
                        .toList();
                assertThat(replies)
                        .map(reply -> reply.join().json().path("code").asText("created"))
                        .containsExactlyInAnyOrder("created", "ALREADY_EXISTS");
            }

            assertThat(nodes.get(0).ksql("SHOW QUERIES;").findValuesAsText("id"))
                    .hasSize(rounds)
                    .isEqualTo(nodes.get(1).ksql("SHOW QUERIES;").findValuesAsText("id"));
            assertThat(kafka.topics())
                    .filteredOn(name -> name.contains("race_millrace_query_"))
                    .hasSize(2 * rounds);
            nodes.get(1).ksql("INSERT INTO s VALUES (1);");
            for (int round = 0; round < rounds; round++) {
                String sink = "RACE" + round;
                Eventually.holds(() -> assertThat(kafka.read(sink)).hasSize(1));
            }
        }
    }

    @Test
    void aCleanupThatACrashLeftUndoneIsFinishedAfterIt() {
        try (Node node = launch("crash_", "only").awaitHealth()) {
            String id = node.api().startQuery("""
                    CREATE STREAM s (v INT) WITH (kafka_topic='crashed', partitions=2, value_format='JSON');
                    CREATE TABLE crashed_counts AS SELECT v, COUNT(*) AS n FROM s GROUP BY v;""");
            node.kill();
            try (CommandLog log = open(access("crash_"))) {
                log.submit(state -> command(new CatalogChange.StopQuery(id)));
                assertThat(kafka.topics()).anyMatch(name -> name.contains("crash_millrace_query_"));

                node.restart();

                Eventually.holds(() -> assertThat(log.current()).isEmpty());
                assertThat(kafka.topics())
                        .contains("CRASHED_COUNTS")
                        .noneMatch(name -> name.contains("crash_millrace_query_"));
            }
        }
    }

    @Test
    void aLogThatCannotBeTrustedIsNotBuiltUponUntilItIsRestored() {
        String topic = CommandLog.topic(access("damaged_"));
        try (Node node = launch("damaged_", "only").awaitHealth()) {
            kafka.write(List.of(new ProducerRecord<>(topic, "a stray record")));
            node.api().ksql("""
                    CREATE STREAM s (v INT) WITH (kafka_topic='damaged', partitions=1, value_format='JSON');
                    CREATE STREAM damaged_copy AS SELECT * FROM s; INSERT INTO s VALUES (1);""");
            node.api().awaitRows("SELECT * FROM damaged_copy;", "[1]");

            kafka.write(List.of(new ProducerRecord<>(topic, "{\"version\":99,\"requestId\":\"r\"}")));

            Reply refusal = node.api().tryKsql("DROP STREAM damaged_copy;");
            assertThat(refusal.errorCode()).isEqualTo(50300);
            assertThat(refusal.json().path("reason").asText()).contains("version 99", "upgrade");
            assertThat(node.api()
                            .get("/healthcheck")
                            .json()
                            .at("/details/commandRunner/problem")
                            .asText())
                    .contains("version 99");
            assertThat(node.api().ksql("SHOW STREAMS;").findValuesAsText("name"))
                    .contains("DAMAGED_COPY");
        }

        Kafka.await(kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
                .all());
        StartupTest.assertRefuses(launch("damaged_", "only"), "have been deleted");

        AlterConfigOp expire = new AlterConfigOp(new ConfigEntry("retention.ms", "1000"), AlterConfigOp.OpType.SET);
        Kafka.await(kafka.admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(expire)))
                .all());
        StartupTest.assertRefuses(launch("damaged_", "only"), "Set retention.ms=-1");

        Kafka.await(kafka.admin().deleteTopics(List.of(topic)).all());
        StartupTest.assertRefuses(launch("damaged_", "only"), "has been deleted");

        StartupTest.assertRefuses(launch("damaged_", "new", "--restore-commands"), "there is no backup");
        restore("damaged_", "only");
        try (Node node = launch("damaged_", "only").awaitHealth()) {
            node.api().ksql("INSERT INTO s VALUES (2); CREATE TYPE later AS INT;");
            node.api().awaitRows("SELECT * FROM damaged_copy;", "[1]", "[2]");
        }
    }

    @Test
    void aRestoreKeepsCommandsThatOnlyTheTopicHasAndWarnsOfThoseThatNothingHas() {
        String topic = CommandLog.topic(access("stale_"));
        for (String name : List.of("behind", "stale")) {
            try (Node node = launch("stale_", name).awaitHealth()) {
                node.api()
                        .ksql(
                                "CREATE STREAM IF NOT EXISTS s (v INT) WITH (kafka_topic='stale', partitions=1, value_format='JSON');");
                node.stop();
            }
        }
        try (Node node = launch("stale_", "newest").awaitHealth()) {
            node.api().ksql("CREATE STREAM stale_copy AS SELECT * FROM s; INSERT INTO s VALUES (1);");
            node.api().awaitRows("SELECT * FROM stale_copy;", "[1]");
        }
        Kafka.await(kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
                .all());

        assertThat(restore("stale_", "behind")).contains("Restored 2 commands").doesNotContain("Warning");

        Kafka.await(kafka.admin().deleteTopics(List.of(topic)).all());
        assertThat(restore("stale_", "stale")).contains("Restored 1 commands", "older than the last change to 1");
        StartupTest.assertRefuses(launch("stale_", "behind"), "has lost the command at offset 1");
    }

    @Test
    void aNodeThatNobodyAsksAnythingSaysWhatIsWrongWithItsCluster() {
        KafkaAccess access = access("watched_");
        String topic = CommandLog.topic(access);
        String oneAddress = "-Dksql.advertised.listener=" + Node.shared().api().url();
        try (Node node = launch("watched_", "first", oneAddress);
                Node twin = launch("watched_", "second", oneAddress)) {
            twin.awaitBanner();
            node.awaitBanner().api().ksql("CREATE TYPE watched AS INT;");
            Kafka.await(kafka.admin()
                    .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
                    .all());
            awaitProblem(node, "kafka", "two nodes have the address");
            awaitProblem(node, "commandRunner", "before offset 1");

            Kafka.await(kafka.admin()
                    .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                    .all());
            awaitProblem(node, "commandRunner", "has 2 partitions");

            Kafka.await(kafka.admin()
                    .deleteTopics(List.of(topic, access.slotTopic()))
                    .all());
            awaitProblem(node, "kafka", "Choose a new --service-id");
            awaitProblem(node, "commandRunner", "has been deleted. " + CommandBackup.REMEDY);
            assertThat(node.api()
                            .tryKsql("DROP TYPE watched;")
                            .json()
                            .path("reason")
                            .asText())
                    .contains("--restore-commands");
            assertThat(node.output()).doesNotContain("UnknownTopicOrPartitionException");
        }
    }

    private static void awaitProblem(Node node, String part, String text) {
        Eventually.holds(() -> {
            assertThat(node.api()
                            .get("/healthcheck")
                            .json()
                            .at("/details/" + part + "/problem")
                            .asText())
                    .contains(text);
            assertThat(node.output()).contains(text);
        });
    }

    private String restore(String serviceId, String name) {
        try (Node node = launch(serviceId, name, "--restore-commands")) {
            assertThat(node.awaitExit()).as(node.output()).isZero();
            return node.output();
        }
    }
}
