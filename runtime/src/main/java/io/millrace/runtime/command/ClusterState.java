package io.millrace.runtime.command;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.runtime.cluster.Deployment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What the accepted commands add up to. It is the same on every node that has read to the same offset.
 *
 * @param offset that of the last accepted command, or -1
 * @param deployments by number
 */
public record ClusterState(long offset, Catalog catalog, Map<Integer, Deployment> deployments, List<Cleanup> cleanups) {
    static final ClusterState EMPTY = new ClusterState(-1, Catalog.EMPTY, Map.of(), List.of());

    ClusterState apply(long commandOffset, Command command) {
        Map<Integer, Deployment> deployed = new HashMap<>(deployments);
        List<Cleanup> pending = new ArrayList<>();
        for (Cleanup cleanup : cleanups) {
            if (command.finishedCleanups().contains(cleanup.id())) {
                cleanup.deployments().forEach(deployed::remove);
            } else {
                pending.add(cleanup);
            }
        }
        List<Deployment> stopped = stoppedBy(command);
        Map<String, String> doomed = new HashMap<>(command.topicsToDelete());
        for (Deployment deployment : stopped) {
            deployed.put(deployment.number(), deployment.withState(Deployment.State.STOPPING));
            doomed.putAll(internalTopicIds(deployment));
        }
        if (!stopped.isEmpty() || !doomed.isEmpty()) {
            pending.add(new Cleanup(
                    commandOffset, stopped.stream().map(Deployment::number).toList(), Map.copyOf(doomed)));
        }
        command.deployments().forEach(deployment -> deployed.put(deployment.number(), deployment));
        return new ClusterState(
                commandOffset, catalog.apply(command.changes()), Map.copyOf(deployed), List.copyOf(pending));
    }

    /** A user may choose the id of a query that is still stopping, so only a running one is meant. */
    private List<Deployment> stoppedBy(Command command) {
        return deployments.values().stream()
                .filter(deployment -> deployment.state() != Deployment.State.STOPPING
                        && command.changes().contains(new CatalogChange.StopQuery(deployment.queryId())))
                .toList();
    }

    private static Map<String, String> internalTopicIds(Deployment deployment) {
        Map<String, String> ids = new HashMap<>(deployment.topicIds());
        ids.keySet()
                .retainAll(deployment.stages().stream()
                        .flatMap(stage -> Stream.of(stage.changelogTopic(), stage.repartitionTopic()))
                        .filter(Objects::nonNull)
                        .toList());
        return ids;
    }

    public Deployment deployment(int number) {
        return Objects.requireNonNull(deployments.get(number));
    }

    public boolean isDeleting(String topicId) {
        return cleanups.stream().anyMatch(cleanup -> cleanup.topicIds().containsValue(topicId));
    }

    /** Whether a stream, a table or a query rests on a topic of this name. */
    public boolean uses(String topic) {
        return catalog.sources().stream().anyMatch(source -> source.topic().equals(topic))
                || deployments.values().stream()
                        .anyMatch(deployment -> deployment.topicIds().containsKey(topic)
                                || deployment
                                        .plan()
                                        .strictness()
                                        .deadLetterTopics()
                                        .containsKey(topic));
    }
}
