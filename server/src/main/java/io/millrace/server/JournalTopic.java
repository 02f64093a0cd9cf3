package io.millrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.registry.Journal;
import io.millrace.server.row.JsonText;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Entries by key, in a compacted topic of one partition. It is made at first use. */
final class JournalTopic implements Journal, AutoCloseable {
    private static final int MOST_REPLICAS = 3;

    private final KafkaAccess kafka;
    private final TopicPartition partition;
    private @Nullable Producer<byte[], byte[]> producer;
    private boolean created;

    JournalTopic(KafkaAccess kafka, String topic) {
        this.kafka = kafka;
        this.partition = new TopicPartition(topic, 0);
    }

    @Override
    public synchronized Map<String, JsonNode> read() {
        close(); // A write that is still on its way must not arrive after this.
        create();
        Consumer<byte[], byte[]> consumer =
                kafka.platform().consumer(kafka.reader("journal"), new ByteArrayDeserializer());
        try {
            consumer.assign(List.of(partition));
            consumer.seekToEnd(List.of(partition));
            long end = consumer.position(partition, Waiting.KAFKA_TIMEOUT);
            consumer.seekToBeginning(List.of(partition));
            Map<String, JsonNode> entries = new HashMap<>();
            long startNanos = System.nanoTime();
            while (consumer.position(partition, Waiting.KAFKA_TIMEOUT) < end) {
                if (System.nanoTime() - startNanos > Waiting.KAFKA_TIMEOUT.toNanos()) {
                    throw new org.apache.kafka.common.errors.TimeoutException();
                }
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
                    JsonNode value = record.value() == null ? null : JsonText.parse(record.value());
                    entries.compute(new String(record.key(), UTF_8), (key, old) -> value);
                }
            }
            return entries;
        } catch (KafkaException | JsonProcessingException e) {
            throw Waiting.failure("read the topic " + partition.topic(), e);
        } finally {
            Brokers.closeQuickly(consumer);
        }
    }

    private void create() {
        if (created) {
            return;
        }
        try (Admin admin = Admin.create(kafka.client("journal"))) {
            int brokers = Waiting.get(admin.describeCluster().nodes(), "list the brokers")
                    .size();
            NewTopic topic = new NewTopic(partition.topic(), 1, (short) Math.min(MOST_REPLICAS, brokers))
                    .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
            Waiting.get(admin.createTopics(List.of(topic)).all(), "create the topic " + topic.name());
        } catch (SqlException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
        created = true;
    }

    @Override
    public synchronized void write(String key, @Nullable JsonNode value) {
        if (producer == null) {
            create();
            producer = kafka.platform().producer(kafka.client("journal"));
        }
        Waiting.get(
                producer.send(new ProducerRecord<>(
                        partition.topic(), 0, key.getBytes(UTF_8), value == null ? null : JsonText.bytes(value))),
                "write to the topic " + partition.topic());
    }

    @Override
    public synchronized void close() {
        if (producer != null) {
            producer.close(Duration.ofSeconds(1));
            producer = null;
        }
    }
}
