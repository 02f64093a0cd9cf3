package io.millrace.server.entity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.cluster.Vitals;
import io.millrace.runtime.status.InputStatus;
import io.millrace.runtime.status.QueryStatus;
import io.millrace.runtime.status.TaskStatus;

/** How a query is doing, as every reply that lists queries gives it. */
final class StatusFields {
    private StatusFields() {}

    /** ksqlDB's clients know no state for a query that is restoring. */
    static String name(QueryStatus.State state) {
        return (state == QueryStatus.State.RESTORING ? QueryStatus.State.RUNNING : state).name();
    }

    static ObjectNode add(ObjectNode json, QueryStatus query) {
        json.put("state", name(query.state())).put("lag", query.lag()).put("lagMillis", query.lagMillis());
        json.put("restored", query.restoreLag() == 0 ? null : query.restored());
        ObjectNode nodes = json.putObject("nodes");
        query.placement().forEach((node, tasks) -> nodes.put(node, tasks.size()));
        return json.set(
                "lastError", query.lastFailure().map(StatusFields::failure).orElse(null));
    }

    static ObjectNode failure(Vitals.Failure failure) {
        return Fields.object()
                .put("timestamp", failure.atMillis())
                .put("errorMessage", failure.message())
                .put("type", "UNKNOWN");
    }

    static ObjectNode task(TaskStatus task) {
        ObjectNode json = Fields.object()
                .put("taskId", task.id())
                .putNull("timeCurrentIdlingStarted")
                .put("state", task.report().status().name())
                .put("node", task.owner())
                .put("stateBytes", task.report().vitals().stateBytes())
                .put("restoreLag", task.restoreLag());
        json.set("standbys", Fields.texts(task.standbys()));
        ArrayNode offsets = json.putArray("topicOffsets");
        for (InputStatus input : task.inputs()) {
            offsets.addObject()
                    .put("endOffset", input.end())
                    .put("committedOffset", input.committed())
                    .set("topicPartitionEntity", partition(input));
        }
        return json;
    }

    static ObjectNode partition(InputStatus input) {
        return Fields.object()
                .put("topic", input.partition().topic())
                .put("partition", input.partition().partition());
    }

    static ObjectNode operator(QueryStatus.Operator operator) {
        return Fields.object()
                .put("stage", operator.stage())
                .put("number", operator.number())
                .put("parent", operator.parent() < 0 ? null : operator.parent())
                .put("description", operator.description())
                .put("rowsIn", operator.rowsIn())
                .put("rowsOut", operator.rowsOut());
    }
}
