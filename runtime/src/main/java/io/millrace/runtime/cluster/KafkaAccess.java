package io.millrace.runtime.cluster;

import io.millrace.runtime.registry.Registry;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;

/**
 * How this node reaches Kafka and its schema registry, and what its cluster calls things there.
 *
 * @param common client settings for every client: {@code bootstrap.servers}, security and so on
 */
public record KafkaAccess(String serviceId, Map<String, Object> common, Platform platform, Registry registry) {
    public KafkaAccess(String serviceId, Map<String, Object> common) {
        this(serviceId, common, Platform.REAL, Registry.NONE);
    }

    /** On the real platform. */
    public KafkaAccess reportingTo(Telemetry listener) {
        return new KafkaAccess(
                serviceId,
                common,
                new Platform() {
                    @Override
                    public Telemetry telemetry() {
                        return listener;
                    }
                },
                registry);
    }

    /** Starts the name of every internal topic, group and transactional id, so that ksqlDB's ACLs cover them. */
    public String prefix() {
        return "_confluent-ksql-" + serviceId + "millrace_";
    }

    /** Compacted. Its partitions are the slots, and its records the tasks' checkpoints. */
    public String slotTopic() {
        return prefix() + "slots";
    }

    /** The one consumer group, which deals out the slots. */
    public String group() {
        return prefix() + "workers";
    }

    /** Has no members. It only shows a query's offsets to Kafka's tools. */
    public String lagGroup(String queryId) {
        return prefix() + "query_" + queryId;
    }

    /** Settings for a new client, in a map that the caller may add to. */
    public Map<String, Object> client(String name) {
        Map<String, Object> settings = new HashMap<>(common);
        settings.put("client.id", "millrace-" + name);
        settings.putIfAbsent("send.buffer.bytes", -1);
        settings.putIfAbsent("receive.buffer.bytes", -1);
        // The default of 100 ms would be paid by every transaction that closely follows another.
        settings.putIfAbsent("retry.backoff.ms", 10);
        settings.put("enable.metrics.push", false);
        settings.put("metric.reporters", "");
        return settings;
    }

    /** Settings for a consumer that is given its partitions and positions, and sees only committed records. */
    public Map<String, Object> reader(String name) {
        Map<String, Object> settings = client(name);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2_000);
        return settings;
    }
}
