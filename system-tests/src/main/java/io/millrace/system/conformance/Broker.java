package io.millrace.system.conformance;

import static io.millrace.system.conformance.RestClient.PATIENCE;
import static io.millrace.system.conformance.RestClient.await;

import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.host.TestHost.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The server's broker as any other application sees it. */
final class Broker implements AutoCloseable {
    private final String address;
    private final Admin admin;
    private final Set<String> original;

    Broker(String address) {
        this.address = address;
        admin = Admin.create(Map.of("bootstrap.servers", address));
        original = topics();
    }

    private Set<String> topics() {
        return await(admin.listTopics().names(), "the list of topics");
    }

    void create(Map<String, Integer> partitionCounts) {
        List<NewTopic> topics = partitionCounts.entrySet().stream()
                .map(topic -> new NewTopic(topic.getKey(), topic.getValue(), (short) 1)
                        // The timestamps of most records lie in 1970.
                        .configs(Map.of("retention.ms", "-1")))
                .toList();
        await(admin.createTopics(topics).all(), "topics to be created");
        if (!Waiting.until(PATIENCE, () -> topics().containsAll(partitionCounts.keySet()))) {
            throw new CaseFailure("timed out waiting for topics to appear");
        }
    }

    /** Leaves the server's own topics, whose names start with an underscore. */
    void deleteNewTopics() {
        Set<String> added = new HashSet<>(topics());
        added.removeIf(topic -> original.contains(topic) || topic.startsWith("_"));
        await(admin.deleteTopics(added).all(), "topics to be deleted");
        if (!Waiting.until(PATIENCE, () -> Collections.disjoint(topics(), added))) {
            throw new CaseFailure("timed out waiting for topics to go");
        }
    }

    /** With a new producer, since an old one would remember earlier topics of the same names. */
    void write(List<Map.Entry<String, Message>> records) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                address,
                "enable.idempotence",
                false,
                "max.in.flight.requests.per.connection",
                1,
                "retry.backoff.ms",
                10,
                "max.block.ms",
                PATIENCE.toMillis());
        try (KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            records.stream()
                    .map(record -> producer.send(toKafka(record.getKey(), record.getValue())))
                    .toList()
                    .forEach(sent -> await(sent, "an input to be written"));
        }
    }

    private static ProducerRecord<byte[], byte[]> toKafka(String topic, Message message) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, null, message.timestampMillis(), message.key(), message.value());
        message.headers().forEach(header -> record.headers().add(header.name(), header.value()));
        return record;
    }

    /** The committed records of each partition, without their headers. */
    Collection<List<Message>> read(String topic) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                address,
                "isolation.level",
                "read_committed",
                "allow.auto.create.topics",
                false,
                "fetch.max.wait.ms",
                10);
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic, PATIENCE).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, PATIENCE);
            Map<Integer, List<Message>> records = new TreeMap<>();
            boolean complete = partitions.isEmpty()
                    || Waiting.until(PATIENCE, () -> {
                        consumer.poll(Duration.ofMillis(20))
                                .forEach(record -> records.computeIfAbsent(
                                                record.partition(), partition -> new ArrayList<>())
                                        .add(new Message(record.timestamp(), record.key(), record.value(), List.of())));
                        return ends.entrySet().stream()
                                .allMatch(end -> consumer.position(end.getKey(), PATIENCE) >= end.getValue());
                    });
            if (!complete) {
                throw new CaseFailure("timed out reading " + topic);
            }
            return records.values();
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
