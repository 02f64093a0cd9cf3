package io.millrace.runtime.engine;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.CommandBackup;
import io.millrace.runtime.command.CommandLog;
import io.millrace.runtime.command.CommandRestore;
import io.millrace.runtime.engine.Topics.Topic;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/** The two topics that make a cluster: the command log and the slots. */
record ClusterTopics(Topic commands, Topic slots) {
    /** Checkpoints are rewritten all the time, and only closed segments are compacted. */
    private static final int SLOT_SEGMENT_BYTES = 16 << 20;

    /**
     * Creates them for a new cluster, and checks that they can lose nothing.
     *
     * @param slotCount used only for a new cluster
     */
    static ClusterTopics prepare(Topics topics, KafkaAccess kafka, int slotCount) {
        String commands = CommandLog.topic(kafka);
        String slots = kafka.slotTopic();
        Map<String, Topic> found = new HashMap<>(topics.describe(List.of(commands, slots)));
        if (found.containsKey(slots)) {
            refuseIfCommandsAreGone(topics, Objects.requireNonNull(found.get(slots)), commands);
        }
        if (found.containsKey(commands)
                && !found.containsKey(slots)
                && isUsed(topics, Objects.requireNonNull(found.get(commands)))) {
            throw SqlException.of(ErrorCode.TOPIC_NOT_FOUND)
                    .because("the topic %s has been deleted, so every query would repeat all its output", slots)
                    .hint("To start afresh, delete %s too, or choose another --service-id.", commands);
        }
        if (found.containsKey(commands)) {
            require(topics, commands, Topics.unlimitedRetention());
        }
        if (found.containsKey(slots)) {
            require(topics, slots, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
        }
        if (found.size() < 2) {
            found.putAll(topics.create(missing(found, kafka, slotCount, topics.brokers()), (name, id) -> {}));
        }
        ClusterTopics cluster = new ClusterTopics(
                Objects.requireNonNull(found.get(commands)), Objects.requireNonNull(found.get(slots)));
        if (cluster.commands.partitions() != 1) {
            throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                    .because("the topic %s has %d partitions, but needs one", commands, cluster.commands.partitions())
                    .hint("%s", CommandBackup.REMEDY);
        }
        return cluster;
    }

    /** Names the cluster in what a node keeps on its disk. It outlasts a restore of the command topic. */
    String identity() {
        return identityOf(slots);
    }

    private static String identityOf(Topic slots) {
        return Objects.requireNonNullElse(slots.id(), slots.name());
    }

    static List<String> restoreCommands(Topics topics, KafkaAccess kafka, Path backupDirectory) {
        Topic slots = topics.require(kafka.slotTopic());
        String commands = CommandLog.topic(kafka);
        return new CommandRestore(kafka, new CommandBackup(backupDirectory, identityOf(slots))).run(() -> {
            topics.find(commands).map(Topic::id).ifPresent(id -> topics.delete(Map.of(commands, id)));
            topics.create(missing(Map.of(slots.name(), slots), kafka, 1, topics.brokers()), (name, id) -> {});
        });
    }

    private static List<NewTopic> missing(Map<String, Topic> found, KafkaAccess kafka, int slotCount, int brokers) {
        List<NewTopic> missing = new ArrayList<>();
        missing.add(Topics.internal(CommandLog.topic(kafka), 1, brokers, Topics.unlimitedRetention()));
        missing.add(Topics.internal(
                kafka.slotTopic(),
                slotCount,
                brokers,
                Map.of(
                        TopicConfig.CLEANUP_POLICY_CONFIG,
                        TopicConfig.CLEANUP_POLICY_COMPACT,
                        TopicConfig.SEGMENT_BYTES_CONFIG,
                        Integer.toString(SLOT_SEGMENT_BYTES))));
        missing.removeIf(topic -> found.containsKey(topic.name()));
        return missing;
    }

    /** A new log would number its queries from the start, and they would take over the old ones' checkpoints. */
    private static void refuseIfCommandsAreGone(Topics topics, Topic slots, String commands) {
        // In this order, because another node may be writing the cluster's first command.
        if (isUsed(topics, slots)
                && topics.find(commands).filter(found -> isUsed(topics, found)).isEmpty()) {
            throw SqlException.of(ErrorCode.TOPIC_NOT_FOUND)
                    .because("the topic %s, which held this cluster's statements, has been deleted", commands)
                    .hint("%s To start afresh instead, delete %s too.", CommandBackup.REMEDY, slots.name());
        }
    }

    private static boolean isUsed(Topics topics, Topic topic) {
        return topics.endOffsets(topic.topicPartitions()).values().stream().anyMatch(end -> end > 0);
    }

    private static void require(Topics topics, String topic, Map<String, String> needed) {
        Map<String, String> actual = topics.settings(topic);
        needed.forEach((name, value) -> {
            // Not every compatible broker reports every setting.
            if (!actual.getOrDefault(name, value).equals(value)) {
                throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                        .because(
                                "the topic %s has %s=%s, so Kafka may discard what it holds",
                                topic, name, actual.get(name))
                        .hint("Set %s=%s on it.", name, value);
            }
        });
    }
}
