package io.millrace.runtime.engine;

import io.millrace.planner.Action.ChangeCatalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Sink;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.Deployment.Placement;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.command.Command;
import io.millrace.runtime.engine.Topics.Topic;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/** Turns a planned change into a command: makes its topics, and settles what the planner cannot know. */
final class Provisioner {
    /** Only closed segments are compacted or purged. */
    private static final String SEGMENT_BYTES = Integer.toString(64 << 20);

    private static final int LONGEST_ID_IN_NAME = 100;

    private final Topics topics;
    private final KafkaAccess kafka;
    private final int slots;

    Provisioner(Topics topics, KafkaAccess kafka, int slots) {
        this.topics = topics;
        this.kafka = kafka;
        this.slots = slots;
    }

    static List<NewTopic> userTopics(ChangeCatalog change) {
        return change.topicsToCreate().stream()
                .map(topic -> new NewTopic(
                                topic.name(),
                                Optional.of(topic.partitions()),
                                Optional.ofNullable(topic.replicas())
                                        .map(replicas -> (short) Math.min(replicas, Short.MAX_VALUE)))
                        .configs(topic.config()))
                .toList();
    }

    /** @param created told the name and id of each topic that is made, even if this then fails */
    Command provision(ChangeCatalog change, ClusterState state, BiConsumer<String, String> created) {
        List<Deployment> revised = revised(change, state, created);
        if (!revised.isEmpty()) {
            return new Command(change.sql(), change.changes(), revised, Map.of(), List.of());
        }
        Map<String, String> toDelete = idsOf(change.topicsToDelete());
        List<NewTopic> wanted = new ArrayList<>(userTopics(change));
        Optional<PersistentQuery> query = change.startedQuery();
        List<Placement> placements = query.isEmpty() ? List.of() : place(query.get(), state, wanted);
        Map<String, Topic> made = wanted.isEmpty() ? Map.of() : topics.create(wanted, created);
        for (NewTopic topic : wanted) {
            requirePartitions(made, topic.name(), topic.numPartitions());
        }
        List<Deployment> deployments =
                query.map(started -> deploy(started, placements, made)).stream().toList();
        return new Command(change.sql(), change.changes(), deployments, toDelete, List.of());
    }

    /** The running queries that the change replaces, pauses or resumes, as they are to be. */
    private List<Deployment> revised(ChangeCatalog change, ClusterState state, BiConsumer<String, String> created) {
        List<Deployment> revised = new ArrayList<>();
        for (CatalogChange step : change.changes()) {
            if (step instanceof CatalogChange.PauseQuery pause) {
                Deployment running = state.deployment(
                        state.catalog().query(pause.id()).orElseThrow().number());
                Deployment.State wanted = pause.paused() ? Deployment.State.PAUSED : Deployment.State.RUNNING;
                revised.add(running.state() == wanted ? running : running.withState(wanted));
            } else if (step instanceof CatalogChange.StartQuery start
                    && state.deployments().containsKey(start.query().number())) {
                Set<String> letters =
                        start.query().plan().strictness().deadLetterTopics().keySet();
                for (NewTopic topic : userTopics(change)) {
                    if (!letters.contains(topic.name())) {
                        throw Topics.missing(topic.name());
                    }
                    topics.create(List.of(topic), created);
                }
                revised.add(state.deployment(start.query().number())
                        .withPlan(start.query().plan()));
            }
        }
        return revised;
    }

    private Map<String, String> idsOf(List<String> names) {
        Map<String, String> ids = new HashMap<>();
        topics.describe(names).forEach((name, topic) -> {
            if (topic.id() == null) {
                throw SqlException.of(ErrorCode.NOT_SUPPORTED)
                        .because("this Kafka gives topics no ids, so %s cannot be deleted safely", name)
                        .hint("Leave out DELETE TOPIC, and delete the topic with Kafka's own tools.");
            }
            ids.put(name, topic.id());
        });
        return ids;
    }

    /** Adds the internal topics of the placements to {@code wanted}. */
    private List<Placement> place(PersistentQuery query, ClusterState state, List<NewTopic> wanted) {
        // Two nodes may plan the same id at once, and a crash may leave topics behind. Neither must be adopted.
        String stem = kafka.prefix() + "query_" + topicSafe(query.id()) + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt()) + "-stage";
        int brokers = topics.brokers();
        SlotLoad load = new SlotLoad(slots, state.deployments().values());
        List<Placement> placements = new ArrayList<>();
        for (Stage stage : query.plan().stages()) {
            String changelog = null;
            String repartition = null;
            if (stage.needsChangelog()) {
                changelog = stem + placements.size() + "-changelog";
                wanted.add(Topics.internal(changelog, stage.partitions(), brokers, changelogSettings()));
            }
            if (stage.root() instanceof Repartition shuffle) {
                repartition = stem + placements.size() + "-repartition";
                Map<String, String> settings = new HashMap<>(Topics.unlimitedRetention());
                settings.put(TopicConfig.SEGMENT_BYTES_CONFIG, SEGMENT_BYTES);
                wanted.add(Topics.internal(repartition, shuffle.partitioning().partitions(), brokers, settings));
            }
            placements.add(new Placement(load.place(stage.partitions()), slots, changelog, repartition));
        }
        return placements;
    }

    private static String topicSafe(String id) {
        return id.substring(0, Math.min(id.length(), LONGEST_ID_IN_NAME)).replaceAll("[^\\w-]", "_");
    }

    private static Map<String, String> changelogSettings() {
        return Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_COMPACT,
                TopicConfig.DELETE_RETENTION_MS_CONFIG,
                Long.toString(Placement.TOMBSTONE_RETENTION.toMillis()),
                TopicConfig.SEGMENT_BYTES_CONFIG,
                SEGMENT_BYTES);
    }

    private Deployment deploy(PersistentQuery query, List<Placement> placements, Map<String, Topic> made) {
        List<PlanNode> nodes = query.plan().stages().stream()
                .flatMap(stage -> stage.root().walk())
                .toList();
        List<Scan> scans = nodes.stream()
                .filter(Scan.class::isInstance)
                .map(Scan.class::cast)
                .toList();
        Map<String, Integer> partitions = new HashMap<>();
        scans.forEach(scan ->
                partitions.put(scan.topic(), scan.traits().partitioning().partitions()));
        if (query.plan().lastStage().root() instanceof Sink sink) {
            partitions.put(sink.topic(), sink.partitions());
        }
        partitions.putAll(query.plan().strictness().deadLetterTopics());
        Map<String, Topic> used = new HashMap<>(made);
        used.putAll(topics.describe(partitions.keySet().stream()
                .filter(name -> !made.containsKey(name))
                .toList()));
        partitions.forEach((name, count) -> requirePartitions(used, name, count));

        Map<String, String> ids = new HashMap<>();
        used.forEach((name, topic) -> Optional.ofNullable(topic.id()).ifPresent(id -> ids.put(name, id)));
        return new Deployment(
                query.id(),
                query.number(),
                0,
                query.plan(),
                placements,
                ids,
                startOffsets(scans, used),
                Deployment.State.RUNNING);
    }

    /** "Latest" is settled here, or a crash before the first checkpoint would skip what came in between. */
    private Map<String, List<Long>> startOffsets(List<Scan> scans, Map<String, Topic> used) {
        Map<String, List<Long>> starts = new HashMap<>();
        for (Scan scan : scans) {
            Topic topic = Objects.requireNonNull(used.get(scan.topic()));
            if (!scan.survey().startOffsets().isEmpty()) {
                starts.put(topic.name(), scan.survey().startOffsets());
            } else if (scan.fromBeginning()) {
                starts.putIfAbsent(topic.name(), Collections.nCopies(topic.partitions(), Deployment.OLDEST));
            } else {
                Map<TopicPartition, Long> ends = topics.endOffsets(topic.topicPartitions());
                starts.put(
                        topic.name(),
                        topic.topicPartitions().stream().map(ends::get).toList());
            }
        }
        return starts;
    }

    private static void requirePartitions(Map<String, Topic> found, String name, int expected) {
        Topic topic = found.get(name);
        if (topic == null) {
            throw Topics.missing(name);
        }
        if (topic.partitions() != expected) {
            throw SqlException.of(ErrorCode.TOPIC_CONFLICT)
                    .because("the topic %s has %d partitions, not %d", name, topic.partitions(), expected);
        }
    }
}
