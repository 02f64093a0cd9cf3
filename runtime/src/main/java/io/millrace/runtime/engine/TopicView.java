package io.millrace.runtime.engine;

import io.millrace.planner.Action.ChangeCatalog;
import io.millrace.planner.NewTopic;
import io.millrace.planner.Start;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.engine.Topics.Topic;
import io.millrace.runtime.registry.SchemaView;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;

/** Kafka's topics as one run of the planner sees them. Each is looked up once. Used by one thread. */
final class TopicView implements io.millrace.planner.Topics {
    private static final Duration DELETION_PATIENCE = Duration.ofSeconds(5);
    private static final long KAFKA_DEFAULT_RETENTION_MILLIS =
            Duration.ofDays(7).toMillis();

    private final Topics topics;
    private final ClusterState state;
    private final SchemaView schemas;
    private final Map<String, List<SqlType.Column>> systemTables;
    private final Map<String, Optional<Description>> known = new HashMap<>();

    TopicView(Topics topics, ClusterState state) {
        this(topics, state, Map.of());
    }

    TopicView(Topics topics, ClusterState state, Map<String, List<SqlType.Column>> systemTables) {
        this.systemTables = systemTables;
        this.topics = topics;
        this.state = state;
        this.schemas = new SchemaView(topics.registry());
    }

    @Override
    public SchemaView schemas() {
        return schemas;
    }

    @Override
    public Map<String, List<SqlType.Column>> systemTables() {
        return systemTables;
    }

    @Override
    public Optional<Description> describe(String name) {
        return known.computeIfAbsent(name, this::lookUp);
    }

    @Override
    public Optional<Partitioning.Hash> hashOf(Source source) {
        return topics.find(source.topic()).flatMap(topic -> topics.keys().hashOf(source, topic));
    }

    /** A topic that is only imagined has no offsets yet. */
    @Override
    public List<Long> offsets(String name, Start start) {
        return topics.find(name)
                .map(topic -> StartOffsets.resolve(topics, topic, start))
                .orElse(List.of());
    }

    /** From now on, answers as if the change had been made. */
    void imagine(ChangeCatalog change) {
        Stream.concat(change.topicsToCreate().stream().map(NewTopic::name), change.topicsToDelete().stream())
                .forEach(name -> known.put(name, after(change).describe(name)));
    }

    private Optional<Description> lookUp(String name) {
        Optional<Topic> topic = topics.find(name);
        if (isDoomed(topic)) {
            if (!Waiting.until(DELETION_PATIENCE, () -> !isDoomed(topics.find(name)))) {
                throw SqlException.of(ErrorCode.UNAVAILABLE)
                        .because("the topic %s is about to be deleted", name)
                        .hint("Try again when the queries that used it have stopped.");
            }
            topic = topics.find(name);
        }
        return topic.map(
                found -> new Description(found.partitions(), found.replicas().get(0), retentionMillis(name)));
    }

    private boolean isDoomed(Optional<Topic> topic) {
        return topic.map(Topic::id).filter(state::isDeleting).isPresent();
    }

    private long retentionMillis(String name) {
        try {
            String retention = topics.settings(name).get(TopicConfig.RETENTION_MS_CONFIG);
            return retention == null ? KAFKA_DEFAULT_RETENTION_MILLIS : Long.parseLong(retention);
        } catch (SqlException e) {
            // The right to read a topic does not bring the right to see its settings.
            if (e.getCause() instanceof AuthorizationException) {
                return KAFKA_DEFAULT_RETENTION_MILLIS;
            }
            throw e;
        }
    }
}
