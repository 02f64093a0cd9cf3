package io.millrace.server.entity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action.Explain;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Queries as SHOW QUERIES and EXPLAIN give them. */
final class QueryEntities {
    private static final String RUNNING = "RUNNING";
    private static final String PERSISTENT = "PERSISTENT";
    private static final String PUSH = "PUSH";

    private final Engine engine;
    private final ClusterState state;
    private final String host;

    QueryEntities(Engine engine, ClusterState state, String host) {
        this.engine = engine;
        this.state = state;
        this.host = host;
    }

    List<TaskReport> reports(PersistentQuery query) {
        return engine.reports(state.deployment(query.number()));
    }

    private String status(PersistentQuery query, List<TaskReport> reports) {
        if (state.deployment(query.number()).state() == Deployment.State.PAUSED) {
            return "PAUSED";
        }
        return reports.stream().anyMatch(report -> report.status() == TaskReport.Status.FAILED) ? "ERROR" : RUNNING;
    }

    ObjectNode summary(PersistentQuery query) {
        Optional<Source> sink = state.catalog().source(query.sink());
        return summary(
                query.id(),
                query.sql(),
                PERSISTENT,
                status(query, reports(query)),
                sink.stream().toList());
    }

    ObjectNode summary(TransientQuery query) {
        return summary(query.id(), query.sql(), PUSH, RUNNING, List.of());
    }

    private static ObjectNode summary(String id, String sql, String type, String status, List<Source> sinks) {
        ObjectNode json = Fields.object().put("id", id).put("queryString", sql);
        json.set("sinks", Fields.texts(sinks.stream().map(Source::name).toList()));
        json.set(
                "sinkKafkaTopics",
                Fields.texts(sinks.stream().map(Source::topic).toList()));
        json.putObject("statusCount").put(status, 1);
        return json.put("queryType", type).put("state", status);
    }

    ObjectNode description(PersistentQuery query) {
        Statement explain = new Statement.ExplainQuery(new Identifier(query.id(), Span.NONE), Span.NONE);
        return description(
                (Explain) Planner.plan(explain, state.catalog(), topic -> Optional.empty(), Settings.DEFAULTS));
    }

    ObjectNode description(TransientQuery query) {
        ObjectNode json = description(new Explain(
                null,
                query.sql(),
                query.action().columns().stream().map(SourceColumn::value).toList(),
                null,
                query.action().sources().stream().map(Source::name).toList(),
                null,
                ""));
        return running(json, query.id(), RUNNING, query.settings());
    }

    ObjectNode description(Explain explain) {
        ObjectNode json = Fields.object()
                .put("id", "")
                .put("statementText", explain.sql())
                .put(
                        "windowType",
                        explain.window() == null ? null : explain.window().name())
                .put("topology", "")
                .put("executionPlan", explain.plan())
                .putNull("state")
                .put("queryType", explain.sink() == null ? PUSH : PERSISTENT)
                .put("consumerGroupId", "");
        json.set("fields", Fields.of(explain.columns()));
        json.set("sources", Fields.texts(explain.sources()));
        json.set(
                "sinks",
                Fields.texts(Optional.ofNullable(explain.sink()).stream().toList()));
        json.putObject("overriddenProperties");
        json.putObject("ksqlHostQueryStatus");
        ArrayNode errors = json.putArray("queryErrors");
        ArrayNode tasks = json.putArray("tasksMetadata");
        PersistentQuery query = explain.running();
        if (query == null) {
            return json;
        }
        List<TaskReport> reports = reports(query);
        reports.stream()
                .filter(report -> report.status() == TaskReport.Status.FAILED)
                .map(report -> Objects.requireNonNullElse(report.error(), "the task failed"))
                .distinct()
                .forEach(error -> errors.addObject()
                        .put("timestamp", System.currentTimeMillis())
                        .put("errorMessage", error)
                        .put("type", "UNKNOWN"));
        Progress progress = new Progress(reports, engine.topics());
        reports.forEach(report -> tasks.add(task(report, progress)));
        return running(json, query.id(), status(query, reports), query.settings());
    }

    private ObjectNode running(ObjectNode json, String id, String status, Map<String, String> settings) {
        settings.forEach(json.withObjectProperty("overriddenProperties")::put);
        json.withObjectProperty("ksqlHostQueryStatus").put(host, status);
        return json.put("id", id).put("state", status);
    }

    private static ObjectNode task(TaskReport report, Progress progress) {
        ObjectNode task = Fields.object()
                .put("taskId", report.stage() + "_" + report.partition())
                .putNull("timeCurrentIdlingStarted");
        ArrayNode offsets = task.putArray("topicOffsets");
        for (TaskReport.Position input : report.inputs()) {
            ObjectNode offset = offsets.addObject();
            offset.putObject("topicPartitionEntity").put("topic", input.topic()).put("partition", input.partition());
            offset.put("endOffset", progress.end(input)).put("committedOffset", progress.committed(input));
        }
        return task;
    }
}
