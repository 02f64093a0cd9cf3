package io.millrace.runtime.command;

import io.millrace.planner.catalog.CatalogChange;
import io.millrace.runtime.cluster.Deployment;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One atomic step of a cluster, with everything decided. Applying it needs no planner and no Kafka.
 *
 * @param sql for whoever reads the topic; never parsed
 * @param deployments one for each query that the changes start, replace, pause or resume
 * @param topicsToDelete ids by name. The internal topics of stopped queries go without saying
 * @param finishedCleanups the ids of those that are done
 */
public record Command(
        String sql,
        List<CatalogChange> changes,
        List<Deployment> deployments,
        Map<String, String> topicsToDelete,
        List<Long> finishedCleanups,
        @Nullable Status status) {
    /** What its client was told. The id is ksqlDB's name for the command, which a later one may use again. */
    public record Status(
            String id, String message, @Nullable String queryId) {}

    public Command(
            String sql,
            List<CatalogChange> changes,
            List<Deployment> deployments,
            Map<String, String> topicsToDelete,
            List<Long> finishedCleanups) {
        this(sql, changes, deployments, topicsToDelete, finishedCleanups, null);
    }

    public Command with(Status told) {
        return new Command(sql, changes, deployments, topicsToDelete, finishedCleanups, told);
    }

    /** Gives up topics that were made for a statement that did not take effect. */
    public static Command discard(Map<String, String> topicIds) {
        return new Command("", List.of(), List.of(), topicIds, List.of());
    }

    public static Command finish(List<Long> cleanups) {
        return new Command("", List.of(), List.of(), Map.of(), cleanups);
    }
}
