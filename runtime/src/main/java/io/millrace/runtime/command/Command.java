package io.millrace.runtime.command;

import io.millrace.planner.catalog.CatalogChange;
import io.millrace.runtime.cluster.Deployment;
import java.util.List;
import java.util.Map;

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
        List<Long> finishedCleanups) {

    /** Gives up topics that were made for a statement that did not take effect. */
    public static Command discard(Map<String, String> topicIds) {
        return new Command("", List.of(), List.of(), topicIds, List.of());
    }

    public static Command finish(List<Long> cleanups) {
        return new Command("", List.of(), List.of(), Map.of(), cleanups);
    }
}
