package io.millrace.planner;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.schema.Schemas;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the planner needs to know of Kafka. It asks only about the topics that a statement touches. */
@FunctionalInterface
public interface Topics {
    /** Empty if the topic does not exist. */
    Optional<Description> describe(String topic);

    /** What has placed the keys in a source's topic, going by a sample. Empty if there is no telling. */
    default Optional<Partitioning.Hash> hashOf(Source source) {
        return Optional.of(Partitioning.Hash.MURMUR2);
    }

    /** One for each partition. */
    default List<Long> offsets(String topic, Start start) {
        throw SqlException.of(ErrorCode.NOT_SUPPORTED)
                .because("without Kafka, a query cannot start from that place in topic %s", topic);
    }

    /** The registry that holds the topics' schemas. */
    default Schemas schemas() {
        return Schemas.NONE;
    }

    /** The columns of the tables that are not in Kafka, by name. */
    default Map<String, List<SqlType.Column>> systemTables() {
        return Map.of();
    }

    /** An existing topic. A retention of -1 is unlimited; 0 replicas means that the broker has yet to choose. */
    record Description(int partitions, int replicas, long retentionMillis) {}

    /** The topics as they will be once the action has run, for trying a script before running it. */
    default Topics after(Action.ChangeCatalog action) {
        return topic -> action.topicsToDelete().contains(topic)
                ? Optional.empty()
                : action.topicsToCreate().stream()
                        .filter(created -> created.name().equals(topic))
                        .findFirst()
                        .map(NewTopic::description)
                        .or(() -> describe(topic));
    }
}
