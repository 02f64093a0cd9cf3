package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.state.TaskId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;

/** Three brokers and three nodes, each a process. Every node has a disk and a network of its own. */
final class FaultCluster implements AutoCloseable {
    static final int SIZE = 3;
    static final int SLOTS = 24;
    private static final KafkaAccess NAMES = new KafkaAccess("default_", Map.of());

    /** A node's surroundings, and its process once it has been started. */
    static final class Machine {
        final String name;
        final SmallDisk disk;
        final Wire wire = new Wire();
        final List<String> brokers = new ArrayList<>();
        final int port = Ports.take();
        final Api api = new Api("http://127.0.0.1:" + port);
        Daemon process;

        private Machine(Path directory, String name) throws IOException {
            this.name = name;
            disk = new SmallDisk(directory.resolve(name + "-disk"));
        }

        boolean isHealthy() {
            process.requireAlive();
            try {
                return api.get("/healthcheck").json().path("isHealthy").asBoolean();
            } catch (CompletionException notListening) {
                return false;
            }
        }
    }

    final List<Machine> machines = new ArrayList<>();
    final List<Daemon> brokers = new ArrayList<>();
    final Kafka kafka;
    private final Path directory;

    /** Starts the brokers. */
    FaultCluster(Path directory, StockKafka version) throws IOException {
        this.directory = directory;
        List<Integer> controllers = Stream.generate(Ports::take).limit(SIZE).toList();
        List<Integer> direct = Stream.generate(Ports::take).limit(SIZE).toList();
        for (int i = 0; i < SIZE; i++) {
            machines.add(new Machine(directory, "node" + i));
        }
        String clusterId = Uuid.randomUuid().toString();
        for (int id = 0; id < SIZE; id++) {
            brokers.add(version.start(
                    directory.resolve("broker" + id), clusterId, settings(id, controllers, direct.get(id))));
        }
        kafka = new Kafka(direct.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(",")));
        awaitBrokers();
    }

    /** Each node has a listener of its own, which advertises the node's relay. */
    private Map<String, Object> settings(int id, List<Integer> controllers, int direct) throws IOException {
        Map<String, Integer> bound = new TreeMap<>(Map.of("DIRECT", direct, "CONTROLLER", controllers.get(id)));
        Map<String, Integer> advertised = new TreeMap<>(Map.of("DIRECT", direct));
        for (Machine machine : machines) {
            String listener = machine.name.toUpperCase(Locale.ROOT);
            bound.put(listener, Ports.take());
            advertised.put(listener, machine.wire.relayTo(bound.get(listener)));
            machine.brokers.add("127.0.0.1:" + advertised.get(listener));
        }
        Map<String, Object> settings = new TreeMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", id);
        settings.put("log.dirs", directory.resolve("broker" + id + "/data"));
        settings.put("listeners", join(bound.keySet(), name -> name + "://127.0.0.1:" + bound.get(name)));
        settings.put(
                "advertised.listeners",
                join(advertised.keySet(), name -> name + "://127.0.0.1:" + advertised.get(name)));
        settings.put("listener.security.protocol.map", join(bound.keySet(), name -> name + ":PLAINTEXT"));
        settings.put("inter.broker.listener.name", "DIRECT");
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put(
                "controller.quorum.voters",
                join(List.of(0, 1, 2), voter -> voter + "@127.0.0.1:" + controllers.get(voter)));
        settings.put("default.replication.factor", 3);
        settings.put("min.insync.replicas", 2);
        // The rest only saves time and memory.
        settings.put("offsets.topic.num.partitions", 3);
        settings.put("transaction.state.log.num.partitions", 3);
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", 1_000);
        settings.put("group.initial.rebalance.delay.ms", 0);
        settings.put("broker.heartbeat.interval.ms", 1_000);
        settings.put("broker.session.timeout.ms", 6_000);
        settings.put("log.cleaner.dedupe.buffer.size", 16 << 20);
        settings.put("num.network.threads", 1);
        settings.put("num.io.threads", 3);
        return settings;
    }

    private static <T> String join(Collection<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(","));
    }

    void start(Machine machine, int standbys) {
        machine.process = new Daemon(
                machine.disk.enter(
                        Node.CHECKOUT.resolve("bin/millrace").toString(),
                        "server",
                        "--data-dir=data",
                        "--memory=1g",
                        "--workers=1",
                        "--port=" + machine.port,
                        "--pg-port=0",
                        "-Dmillrace.kafka.wait.seconds=" + Eventually.LIMIT.toSeconds(),
                        "-Dmillrace.slots=" + SLOTS,
                        "--bootstrap-servers=" + String.join(",", machine.brokers),
                        "-Dnum.standby.replicas=" + standbys),
                Map.of("MILLRACE_JAVA_OPTS", "-XX:TieredStopAtLevel=1"),
                directory.resolve(machine.name + ".log"));
    }

    /** Until each holds all its replicas again, so that the loss of another costs nothing. */
    void awaitBrokers() {
        Eventually.holds(() -> {
            brokers.forEach(Daemon::requireAlive);
            assertThat(ask(admin -> admin.describeCluster().nodes()).size()).isEqualTo(SIZE);
            assertThat(partitions()).allMatch(partition -> partition.isr().size() == SIZE);
        });
    }

    /** Of all topics, Kafka's own too. */
    List<TopicPartitionInfo> partitions() {
        Set<String> topics = ask(admin ->
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
        return ask(admin -> admin.describeTopics(topics).allTopicNames()).values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    /** The slots of each node that has any, as Kafka's coordinator knows them. */
    Collection<Set<Integer>> slotsByNode() {
        Map<String, Set<Integer>> slots = new HashMap<>();
        for (MemberDescription member : ask(admin ->
                        admin.describeConsumerGroups(List.of(NAMES.group())).all())
                .get(NAMES.group())
                .members()) {
            String node = member.groupInstanceId().orElseThrow().replaceFirst("-\\d+$", "");
            member.assignment()
                    .topicPartitions()
                    .forEach(slot -> slots.computeIfAbsent(node, unused -> new HashSet<>())
                            .add(slot.partition()));
        }
        return slots.values();
    }

    /** For each node, how many of the first query's tasks commit in its slots. */
    List<Long> tasksByNode() {
        Map<TaskId, Integer> slotOf = new HashMap<>();
        kafka.read(NAMES.slotTopic())
                .forEach(record -> slotOf.put(TaskId.read(new ByteReader().reset(record.key())), record.partition()));
        int first = slotOf.keySet().stream().mapToInt(TaskId::query).min().orElse(0);
        slotOf.keySet().removeIf(task -> task.query() != first);
        return slotsByNode().stream()
                .map(slots -> slotOf.values().stream().filter(slots::contains).count())
                .toList();
    }

    /** A failure is one that {@link Eventually} tries again after. */
    private <T> T ask(Function<Admin, KafkaFuture<T>> question) {
        try {
            return question.apply(kafka.admin()).get(5, TimeUnit.SECONDS);
        } catch (ExecutionException | java.util.concurrent.TimeoutException | InterruptedException e) {
            throw new AssertionError("Kafka did not answer", e);
        }
    }

    @Override
    public void close() throws IOException {
        kafka.close();
        for (Machine machine : machines) {
            Optional.ofNullable(machine.process).ifPresent(Daemon::close);
            machine.wire.close();
            machine.disk.close();
        }
        for (int id = 0; id < SIZE; id++) {
            brokers.get(id).close();
            Node.delete(directory.resolve("broker" + id + "/data"));
        }
    }
}
