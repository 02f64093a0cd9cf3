package io.millrace.runtime.engine;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.command.CommandBackup;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.engine.Topics.Topic;
import io.millrace.sql.error.SqlException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks for faults that an idle node would not meet: a silent Kafka, damage to the {@link ClusterTopics}, and an address
 * that two nodes claim. It only reports them, since a broker that has just started may not know a topic yet.
 */
final class ClusterWatch extends ClientThread {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterWatch.class);
    private static final long ROUND_MILLIS = 5_000;

    private final Brokers brokers;
    private final Platform platform;
    private final ClusterTopics topics;
    private final Supplier<@Nullable String> addressProblem;
    private volatile @Nullable String commandProblem;
    private volatile @Nullable String clusterProblem;
    private volatile boolean closed;
    private long roundMillis;

    ClusterWatch(Brokers brokers, Platform platform, ClusterTopics topics, Supplier<@Nullable String> addressProblem) {
        super("millrace-cluster-watch");
        this.brokers = brokers;
        this.platform = platform;
        this.topics = topics;
        this.addressProblem = addressProblem;
        this.roundMillis = platform.steadyMillis();
    }

    @Nullable
    String commandProblem() {
        return commandProblem;
    }

    @Nullable
    String clusterProblem() {
        return clusterProblem;
    }

    @Override
    protected void step() throws InterruptedException {
        platform.sleep(500);
        if (platform.steadyMillis() - roundMillis < ROUND_MILLIS) {
            return;
        }
        roundMillis = platform.steadyMillis();
        String problem;
        try {
            commandProblem = announce(commandProblem, inspectCommands());
            problem = find(topics.slots()).isPresent()
                    ? addressProblem.get()
                    : "the topic %s has been deleted, so no query knows its place. Choose a new --service-id, and run the statements again."
                            .formatted(topics.slots().name());
        } catch (SqlException e) {
            problem = "this node " + e.getMessage();
        }
        clusterProblem = announce(clusterProblem, problem);
    }

    private @Nullable String inspectCommands() {
        String name = topics.commands().name();
        Optional<Brokers.Topic> found = find(topics.commands());
        if (found.isEmpty()) {
            return "the topic %s has been deleted. %s".formatted(name, CommandBackup.REMEDY);
        }
        if (found.get().partitions() != 1) {
            return "the topic %s has %d partitions, but needs one. %s"
                    .formatted(name, found.get().partitions(), CommandBackup.REMEDY);
        }
        long first = Waiting.get(brokers.offset(new TopicPartition(name, 0), Brokers.Mark.OLDEST), "reach Kafka");
        return first == 0
                ? null
                : "the records before offset %d of the topic %s have been deleted. %s"
                        .formatted(first, name, CommandBackup.REMEDY);
    }

    /** Empty also if it has been made anew. */
    private Optional<Brokers.Topic> find(Topic topic) {
        return Waiting.get(brokers.topic(topic.name()), "reach Kafka")
                .filter(now -> topic.id() == null || topic.id().equals(now.id()));
    }

    private @Nullable String announce(@Nullable String before, @Nullable String now) {
        if (!closed && !Objects.equals(before, now)) {
            if (now == null) {
                LOG.info("No longer so: {}", before);
            } else {
                LOG.warn("Unhealthy: {}", now);
            }
        }
        return now;
    }

    /** A request that fails because the node stops is no news. */
    void close() {
        closed = true;
        stop();
    }

    @Override
    protected void release() {}
}
