package io.millrace.runtime.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Moves;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.script.OfflinePlanner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The cluster's queries and their input. Every event has its own id, and some are aborted. */
final class Workload {
    static final String SERVICE_ID = "simulated_";
    static final String SLOTS = new KafkaAccess(SERVICE_ID, Map.of()).slotTopic();
    /** The time of the events that close all earlier windows. */
    static final long LAST_MILLIS = 100_000_000;

    private static final int PARTITIONS = 2;
    /** The two streams get the same events. */
    private static final List<String> SOURCES = List.of("events", "echoes");

    private static final List<String> KEYS = List.of("a", "b", "c", "d", "e", "f");
    private static final Catalog CATALOG = plan();

    record Event(int id, String key, String group, long timeMillis) {}

    private record Sent(Event event, FakeKafka.Transaction transaction) {}

    final Moves moves;

    private final World world;
    private final FakeKafka kafka;
    private final List<Sent> sent = new ArrayList<>();
    private Map<Integer, Deployment> deployments = Map.of();

    Workload(World world, FakeKafka kafka) {
        this.world = world;
        this.kafka = kafka;
        moves = new Moves(
                world.random.nextInt(2), Moves.DEFAULTS.handOver(), Duration.ofSeconds(world.oneIn(2) ? 3 : 600));
        kafka.create(SLOTS, 4);
        SOURCES.forEach(source -> kafka.create(source, PARTITIONS));
    }

    private static Catalog plan() {
        OfflinePlanner planner = new OfflinePlanner(Map.of("auto.offset.reset", "earliest"));
        Stream.concat(
                        SOURCES.stream()
                                .map(name -> "CREATE STREAM %s (k STRING KEY, id INT, g STRING) WITH (kafka_topic='%s',"
                                                .formatted(name, name)
                                        + " value_format='JSON', partitions=" + PARTITIONS + ")"),
                        Arrays.stream(Query.values()).map(query -> query.sql))
                .forEach(sql -> planner.parse(sql + ";").forEach(planner::plan));
        return planner.catalog();
    }

    static boolean isChangelog(String topic) {
        return topic.endsWith("-changelog");
    }

    Map<Integer, Deployment> deployments() {
        return deployments;
    }

    static Query queryOf(Deployment deployment) {
        return Query.valueOf(deployment.queryId());
    }

    Deployment create(Query query) {
        PersistentQuery planned = CATALOG.queries().stream()
                .filter(candidate -> candidate.id().contains(query.name()))
                .findAny()
                .orElseThrow();
        int slots = kafka.topic(SLOTS).size();
        List<Deployment.Placement> placements = new ArrayList<>();
        for (Stage stage : planned.plan().stages()) {
            String stem = query + "-" + placements.size();
            String changelog = stage.needsChangelog() ? stem + "-changelog" : null;
            String repartition = stage.root() instanceof Repartition ? stem + "-repartition" : null;
            Stream.of(changelog, repartition, query.name())
                    .filter(Objects::nonNull)
                    .forEach(topic -> kafka.create(topic, PARTITIONS));
            placements.add(new Deployment.Placement(world.random.nextInt(slots), slots, changelog, repartition));
        }
        put(new Deployment(
                query.name(),
                planned.number(),
                0,
                planned.plan(),
                placements,
                Map.of(),
                Map.of(),
                Deployment.State.RUNNING));
        return deployments.get(planned.number());
    }

    void setState(int query, Deployment.State state) {
        if (deployments.get(query).state() != state) {
            put(deployments.get(query).withState(state));
        }
    }

    private void put(Deployment deployment) {
        Map<Integer, Deployment> next = new TreeMap<>(deployments);
        next.put(deployment.number(), deployment);
        deployments = Collections.unmodifiableMap(next);
    }

    /** A few events, at times in a transaction that stays open for a while and may be aborted. */
    void writeSome() {
        FakeKafka.Transaction transaction = world.oneIn(4) ? new FakeKafka.Transaction() : null;
        for (int i = world.random.nextInt(3); i >= 0; i--) {
            write(world.pick(KEYS), world.now(), transaction);
        }
        if (transaction != null) {
            world.after(world.random.nextInt(2_000), () -> kafka.decide(transaction, world.oneIn(2)));
        }
    }

    void writeLast() {
        KEYS.forEach(key -> write(key, LAST_MILLIS, null));
    }

    private void write(String key, long timeMillis, FakeKafka.Transaction transaction) {
        Event event = new Event(sent.size() + 1, key, "g" + world.random.nextInt(4), timeMillis);
        sent.add(new Sent(event, transaction));
        byte[] keyBytes = key.getBytes(UTF_8);
        byte[] value = ("{\"id\":" + event.id() + ",\"g\":\"" + event.group() + "\"}").getBytes(UTF_8);
        int partition = Bytes.murmur2Partition(keyBytes, 0, keyBytes.length, PARTITIONS);
        for (String source : SOURCES) {
            kafka.topic(source)
                    .get(partition)
                    .append(new ProducerRecord<>(source, partition, timeMillis, keyBytes, value), 0, transaction);
        }
    }

    List<Event> committedInput() {
        return sent.stream()
                .filter(one -> one.transaction() == null || one.transaction().committed)
                .map(Sent::event)
                .toList();
    }
}
