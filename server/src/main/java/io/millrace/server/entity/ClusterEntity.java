package io.millrace.server.entity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.durable.Replicas;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.status.NodeStatus;
import io.millrace.runtime.status.QueryStatus;
import io.millrace.runtime.status.TaskStatus;
import java.util.List;

/** What /clusterStatus answers: each node in ksqlDB's shape, in which a stage's state is one store, and each query. */
public final class ClusterEntity {
    private final Replicas replicas;
    private final List<QueryStatus> queries;

    private ClusterEntity(Engine engine) {
        replicas = engine.replicas();
        queries = engine.monitor().measure();
    }

    /** Blocks, since lag needs Kafka. */
    public static ObjectNode of(Engine engine) {
        ClusterEntity cluster = new ClusterEntity(engine);
        ObjectNode json = Fields.object();
        ObjectNode nodes = json.putObject("clusterStatus");
        engine.monitor().nodes().forEach(node -> nodes.set(node.address(), cluster.node(node)));
        ObjectNode queries = json.putObject("queries");
        cluster.queries.forEach(
                query -> StatusFields.add(queries.putObject(query.query().id()), query));
        return json;
    }

    private ObjectNode node(NodeStatus node) {
        ObjectNode json = Fields.object()
                .put("hostAlive", node.state() != NodeStatus.State.GONE)
                .put("lastStatusUpdateMs", node.seenMillis())
                .put("nodeId", node.id())
                .put("state", node.state().name())
                .put("workers", node.workers())
                .put("slots", node.slots());
        ObjectNode roles = json.putObject("activeStandbyPerQuery");
        ObjectNode lags = json.putObject("hostStoreLags")
                .put("updateTimeMs", node.seenMillis())
                .putObject("stateStoreLags");
        for (QueryStatus query : queries) {
            List<TaskStatus> active = query.placement().getOrDefault(node.address(), List.of());
            List<TaskStatus> standby = query.tasks().stream()
                    .filter(task -> task.standbys().contains(node.address()))
                    .toList();
            ObjectNode role = roles.putObject(query.query().id());
            describe(role, "active", active);
            describe(role, "standBy", standby);
            active.forEach(task -> addLag(lags, task, task.restoreLag()));
            if (node.local()) { // Only a standby's own node knows how far it is.
                standby.forEach(task -> addLag(lags, task, replicas.lag(task.spec())));
            }
        }
        return json;
    }

    private static void describe(ObjectNode json, String role, List<TaskStatus> tasks) {
        json.set(
                role + "Stores",
                Fields.texts(tasks.stream()
                        .filter(task -> task.spec().changelogTopic() != null)
                        .map(ClusterEntity::store)
                        .distinct()
                        .toList()));
        ArrayNode partitions = json.putArray(role + "Partitions");
        tasks.forEach(task -> task.inputs().forEach(input -> partitions.add(StatusFields.partition(input))));
    }

    private static String store(TaskStatus task) {
        return "stage" + task.report().stage();
    }

    private static void addLag(ObjectNode lags, TaskStatus task, long lag) {
        if (task.spec().changelogTopic() != null) {
            long end = task.report().changelogEnd();
            ObjectNode store = lags.withObjectProperty(task.spec().deployment().queryId() + "#" + store(task));
            ObjectNode partitions = store.withObjectProperty("lagByPartition");
            partitions
                    .putObject(Integer.toString(task.report().partition()))
                    .put("currentOffsetPosition", end - Math.min(lag, end))
                    .put("endOffsetPosition", end)
                    .put("offsetLag", Math.min(lag, end));
            store.put("size", partitions.size());
        }
    }
}
