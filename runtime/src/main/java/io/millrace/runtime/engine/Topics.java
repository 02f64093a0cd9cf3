package io.millrace.runtime.engine;

import static io.millrace.runtime.command.Waiting.KAFKA_TIMEOUT;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.task.Outgoing;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Topic administration. Every call blocks, and fails with a {@link SqlException}. Thread-safe. */
public final class Topics {
    private static final int MOST_INTERNAL_REPLICAS = 3;

    private final Admin admin;

    private final KeySampler keys;
    private final Registry registry;

    Topics(Admin admin, KafkaAccess kafka) {
        this.admin = admin;
        this.registry = kafka.registry();
        this.keys = new KeySampler(this, kafka);
    }

    public Registry registry() {
        return registry;
    }

    KeySampler keys() {
        return keys;
    }

    /**
     * A topic as it is now.
     *
     * @param id null if the broker gives none
     * @param replicas the number for each partition
     */
    public record Topic(String name, @Nullable String id, List<Integer> replicas) {
        public int partitions() {
            return replicas.size();
        }

        public List<TopicPartition> topicPartitions() {
            return IntStream.range(0, partitions())
                    .mapToObj(partition -> new TopicPartition(name, partition))
                    .toList();
        }
    }

    public Optional<Topic> find(String name) {
        return Optional.ofNullable(describe(List.of(name)).get(name));
    }

    Topic require(String name) {
        return find(name).orElseThrow(() -> missing(name));
    }

    static SqlException missing(String name) {
        return SqlException.of(ErrorCode.TOPIC_NOT_FOUND).because("the topic %s no longer exists", name);
    }

    /** Those of the topics that exist, by name and in its order. */
    public Map<String, Topic> describe(Collection<String> names) {
        Map<String, Topic> found = new TreeMap<>();
        admin.describeTopics(names).topicNameValues().forEach((name, answer) -> {
            try {
                found.put(name, topic(Waiting.get(answer, "describe the topic " + name)));
            } catch (SqlException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw blameStatement(e);
                }
            }
        });
        return found;
    }

    private static Topic topic(TopicDescription description) {
        return new Topic(
                description.name(),
                Brokers.idText(description.topicId()),
                description.partitions().stream()
                        .map(partition -> partition.replicas().size())
                        .toList());
    }

    public Set<String> names() {
        return Waiting.get(
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names(), "list the topics");
    }

    /** For each topic that consumer groups read, how many members of each such group do. */
    public Map<String, List<Integer>> consumers() {
        List<String> groups =
                Waiting.get(
                                admin.listGroups(ListGroupsOptions.forConsumerGroups())
                                        .all(),
                                "list the consumer groups")
                        .stream()
                        .map(GroupListing::groupId)
                        .toList();
        Map<String, List<Integer>> consumers = new HashMap<>();
        for (ConsumerGroupDescription group : Waiting.get(
                        admin.describeConsumerGroups(groups).all(), "describe the consumer groups")
                .values()) {
            group.members().stream()
                    .flatMap(member -> member.assignment().topicPartitions().stream()
                            .map(TopicPartition::topic)
                            .distinct())
                    .collect(Collectors.toMap(topic -> topic, topic -> 1, Integer::sum))
                    .forEach((topic, members) -> consumers
                            .computeIfAbsent(topic, name -> new ArrayList<>())
                            .add(members));
        }
        return consumers;
    }

    /** The offset that a reader of committed records reaches at the end of each partition. */
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest());
    }

    public Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest());
    }

    Map<TopicPartition, Long> highWatermarks(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** Waits for the offsets of open transactions. */
    Map<TopicPartition, Long> groupOffsets(String group) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        Waiting.get(
                        admin.listConsumerGroupOffsets(group, new ListConsumerGroupOffsetsOptions().requireStable(true))
                                .partitionsToOffsetAndMetadata(),
                        "read the offsets of the consumer group " + group)
                .forEach((partition, committed) -> {
                    if (committed != null) {
                        offsets.put(partition, committed.offset());
                    }
                });
        return offsets;
    }

    Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec which) {
        return offsets(partitions, which, IsolationLevel.READ_COMMITTED);
    }

    private Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
        partitions.forEach(partition -> wanted.put(partition, which));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        Waiting.get(admin.listOffsets(wanted, new ListOffsetsOptions(isolation)).all(), "read the offsets of topics")
                .forEach((partition, answer) -> offsets.put(partition, answer.offset()));
        return offsets;
    }

    /** Every setting that has a value, defaults included. */
    Map<String, String> settings(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return Waiting.get(admin.describeConfigs(List.of(resource)).all(), "read the settings of the topic " + topic)
                .values()
                .stream()
                .flatMap(config -> config.entries().stream())
                .filter(entry -> entry.value() != null)
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    int brokers() {
        return Waiting.get(admin.describeCluster().nodes(), "list the brokers").size();
    }

    /** A topic of Millrace's own, as durable as a cluster of so many brokers allows. */
    static NewTopic internal(String name, int partitions, int brokers, Map<String, String> settings) {
        int replicas = Math.max(1, Math.min(MOST_INTERNAL_REPLICAS, brokers));
        Map<String, String> all = new HashMap<>(settings);
        all.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replicas == MOST_INTERNAL_REPLICAS ? "2" : "1");
        all.put(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
        all.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(Outgoing.maxBatchBytes()));
        return new NewTopic(name, partitions, (short) replicas).configs(all);
    }

    /** Settings under which records leave a topic only when they are purged. */
    static Map<String, String> unlimitedRetention() {
        return Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE,
                TopicConfig.RETENTION_MS_CONFIG, "-1",
                TopicConfig.RETENTION_BYTES_CONFIG, "-1");
    }

    /** Asks Kafka whether it would create the topics, and creates none. */
    void rehearse(Collection<NewTopic> topics) {
        admin.createTopics(topics, new CreateTopicsOptions().validateOnly(true))
                .values()
                .forEach(Topics::awaitCreation);
    }

    /**
     * Creates in one request those of the topics that do not exist, and waits until all can be used.
     *
     * @param created told the name and id of each topic that this call made, even if it then fails
     */
    Map<String, Topic> create(Collection<NewTopic> topics, BiConsumer<String, String> created) {
        CreateTopicsResult result = admin.createTopics(topics);
        SqlException failure = null;
        for (var answer : result.values().entrySet()) {
            String name = answer.getKey();
            try {
                if (awaitCreation(name, answer.getValue())) {
                    String id = Brokers.idText(Waiting.get(result.topicId(name), "create the topic " + name));
                    if (id != null) {
                        created.accept(name, id);
                    }
                }
            } catch (SqlException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return awaitLeaders(result.values().keySet());
    }

    /** Returns false if the topic was there already. */
    private static boolean awaitCreation(String name, Future<Void> answer) {
        try {
            Waiting.get(answer, "create the topic " + name);
            return true;
        } catch (SqlException e) {
            if (e.getCause() instanceof TopicExistsException) {
                return false;
            }
            throw blameStatement(e);
        }
    }

    private Map<String, Topic> awaitLeaders(Set<String> names) {
        Map<String, Topic> found = new HashMap<>();
        boolean known = Waiting.until(KAFKA_TIMEOUT, () -> {
            found.putAll(describe(names));
            return found.size() == names.size() && areLed(found.values());
        });
        if (!known) {
            throw SqlException.of(ErrorCode.UNAVAILABLE).because("Kafka has not yet made the topics %s", names);
        }
        return found;
    }

    /** Metadata names a leader before it has opened its log, and before every broker has heard of the topic. */
    private boolean areLed(Collection<Topic> topics) {
        try {
            startOffsets(topics.stream()
                    .flatMap(topic -> topic.topicPartitions().stream())
                    .toList());
            return true;
        } catch (SqlException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return false;
            }
            throw e;
        }
    }

    /** Deletes the topics that still have these ids, and waits until they are gone. */
    void delete(Map<String, String> idsByName) {
        Map<Uuid, String> names = new HashMap<>();
        idsByName.forEach((name, id) -> names.put(Uuid.fromString(id), name));
        admin.deleteTopics(TopicCollection.ofTopicIds(names.keySet()))
                .topicIdValues()
                .forEach((id, answer) -> {
                    try {
                        Waiting.get(answer, "delete the topic " + names.get(id));
                    } catch (SqlException e) {
                        if (!(e.getCause() instanceof UnknownTopicIdException)) {
                            throw e;
                        }
                    }
                });
        boolean gone = Waiting.until(
                KAFKA_TIMEOUT,
                () -> describe(idsByName.keySet()).values().stream()
                        .noneMatch(topic -> idsByName.containsValue(topic.id())));
        if (!gone) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("Kafka has not yet deleted the topics %s", idsByName.keySet());
        }
    }

    /** Trying again does not help when Kafka objects to what the statement asked for. */
    private static SqlException blameStatement(SqlException failure) {
        Throwable cause = failure.getCause();
        boolean asked = cause instanceof InvalidTopicException
                || cause instanceof InvalidPartitionsException
                || cause instanceof InvalidReplicationFactorException
                || cause instanceof PolicyViolationException
                || (cause != null && cause.getClass() == InvalidConfigurationException.class);
        return asked ? SqlException.of(ErrorCode.INVALID_PROPERTY).because("%s", failure.getMessage()) : failure;
    }
}
