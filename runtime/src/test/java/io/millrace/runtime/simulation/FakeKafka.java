package io.millrace.runtime.simulation;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The brokers: topics, the transaction coordinator and one consumer group. */
final class FakeKafka {
    static final class Transaction {
        final Map<FakeLog, List<FakeLog.Entry>> written = new LinkedHashMap<>();
        final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        boolean decided;
        boolean committed;
    }

    /** What the coordinator knows of a transactional id. */
    static final class Writer {
        int epoch;
        Transaction latest;
    }

    final FakeGroup group;
    Consumer<Transaction> onCommit = transaction -> {};

    /** The topics that each open producer has written. A real one goes on asking about them. */
    final Map<FakeProducer, Set<String>> knownTopics = new LinkedHashMap<>();

    private final World world;
    private final Map<String, List<FakeLog>> topics = new TreeMap<>();
    private final Map<TopicPartition, FakeLog> logs = new HashMap<>();
    private final Map<String, Writer> writers = new HashMap<>();

    FakeKafka(World world) {
        this.world = world;
        this.group = new FakeGroup(world);
    }

    void create(String topic, int partitions) {
        topics.computeIfAbsent(
                topic,
                unused -> IntStream.range(0, partitions)
                        .mapToObj(partition -> logs.computeIfAbsent(new TopicPartition(topic, partition), FakeLog::new))
                        .toList());
    }

    List<FakeLog> topic(String name) {
        return topics.getOrDefault(name, List.of());
    }

    List<FakeLog> logs() {
        return topics.values().stream().flatMap(List::stream).toList();
    }

    FakeLog log(TopicPartition partition) {
        return logs.get(partition);
    }

    /** Settles what the id's earlier producer left, and shuts that producer out. */
    Writer fence(String transactionalId) {
        Writer writer = writers.computeIfAbsent(transactionalId, unused -> new Writer());
        writer.epoch++;
        if (writer.latest != null) {
            decide(writer.latest, false);
            writeMarkers(writer.latest);
        }
        return writer;
    }

    /** The writer's open transaction. A new one starts only when the last has all its markers. */
    Transaction open(Writer writer, int timeoutMillis) {
        if (writer.latest == null || writer.latest.decided) {
            if (writer.latest != null) {
                writeMarkers(writer.latest);
            }
            Transaction started = new Transaction();
            writer.latest = started;
            // The coordinator looks for expired transactions every 10 s.
            world.after(timeoutMillis + world.random.nextInt(10_000), () -> {
                if (!started.decided) {
                    writer.epoch++;
                    decide(started, false);
                }
            });
        }
        return writer.latest;
    }

    /** Each partition learns the outcome in its own time, and now and then one is slow. */
    void decide(Transaction transaction, boolean commit) {
        if (transaction.decided) {
            return;
        }
        transaction.decided = true;
        transaction.committed = commit;
        transaction.written.keySet().forEach(log -> world.after(markerDelay(), () -> log.mark(transaction)));
        world.after(markerDelay(), () -> group.mark(transaction));
        if (commit) {
            world.after(0, () -> onCommit.accept(transaction));
        }
    }

    private long markerDelay() {
        return world.random.nextInt(world.oneIn(25) ? 15_000 : 60);
    }

    private void writeMarkers(Transaction transaction) {
        transaction.written.keySet().forEach(log -> log.mark(transaction));
        group.mark(transaction);
    }
}
