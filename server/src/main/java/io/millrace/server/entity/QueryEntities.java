package io.millrace.server.entity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action.Explain;
import io.millrace.planner.Planner;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.command.ClusterState;
import io.millrace.runtime.engine.TransientQuery;
import io.millrace.runtime.status.Monitor;
import io.millrace.runtime.status.QueryStatus;
import io.millrace.runtime.status.TaskStatus;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Queries as SHOW QUERIES and EXPLAIN give them. */
final class QueryEntities {
    private static final String RUNNING = "RUNNING";
    private static final String PERSISTENT = "PERSISTENT";
    private static final String PUSH = "PUSH";

    private final Monitor monitor;
    private final ClusterState state;
    private final String host;
    private final Map<String, QueryStatus> measured = new HashMap<>();

    QueryEntities(Monitor monitor, ClusterState state, String host) {
        this.monitor = monitor;
        this.state = state;
        this.host = host;
    }

    /** Asks Kafka once for the lag of them all. */
    void measure(Collection<PersistentQuery> queries) {
        monitor.measure(state, queries)
                .forEach(status -> measured.put(status.query().id(), status));
    }

    QueryStatus status(PersistentQuery query) {
        if (!measured.containsKey(query.id())) {
            measure(List.of(query));
        }
        return Objects.requireNonNull(measured.get(query.id()));
    }

    /** It has a lag only if that has been measured. */
    ObjectNode summary(PersistentQuery query) {
        QueryStatus status =
                Objects.requireNonNullElseGet(measured.get(query.id()), () -> monitor.glance(state, query));
        ObjectNode json = summary(
                query.id(),
                query.sql(),
                PERSISTENT,
                state.catalog().source(query.sink()).stream().toList());
        ObjectNode counts = json.putObject("statusCount");
        statesByHost(status)
                .values()
                .forEach(name -> counts.put(name, counts.path(name).asInt() + 1));
        return StatusFields.add(json, status);
    }

    private Map<String, String> statesByHost(QueryStatus query) {
        Map<String, String> states = new TreeMap<>();
        query.placement().forEach((node, tasks) -> states.put(node, StatusFields.name(query.stateOf(tasks))));
        return states.isEmpty() ? Map.of(host, StatusFields.name(query.state())) : states;
    }

    ObjectNode summary(TransientQuery query) {
        ObjectNode json = summary(query.id(), query.sql(), PUSH, List.of());
        json.putObject("statusCount").put(RUNNING, 1);
        return json.put("state", RUNNING);
    }

    private static ObjectNode summary(String id, String sql, String type, List<Source> sinks) {
        ObjectNode json = Fields.object().put("id", id).put("queryString", sql);
        json.set("sinks", Fields.texts(sinks.stream().map(Source::name).toList()));
        json.set(
                "sinkKafkaTopics",
                Fields.texts(sinks.stream().map(Source::topic).toList()));
        return json.put("queryType", type);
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
        return running(json, query.id(), Map.of(host, RUNNING), query.settings())
                .put("state", RUNNING);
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
        QueryStatus status = status(query);
        Set<String> messages = new HashSet<>();
        status.tasks().stream()
                .filter(TaskStatus::hasFailed)
                .flatMap(task -> Stream.ofNullable(task.report().vitals().lastFailure()))
                .filter(failure -> messages.add(failure.message()))
                .forEach(failure -> errors.add(StatusFields.failure(failure)));
        status.tasks().forEach(task -> tasks.add(StatusFields.task(task)));
        json.putArray("operators")
                .addAll(status.operators().stream().map(StatusFields::operator).toList());
        json.put("consumerGroupId", lagGroup(query));
        return StatusFields.add(running(json, query.id(), statesByHost(status), query.settings()), status);
    }

    String lagGroup(PersistentQuery query) {
        return monitor.lagGroup(query);
    }

    private static ObjectNode running(
            ObjectNode json, String id, Map<String, String> statesByHost, Map<String, String> settings) {
        settings.forEach(json.withObjectProperty("overriddenProperties")::put);
        statesByHost.forEach(json.withObjectProperty("ksqlHostQueryStatus")::put);
        return json.put("id", id);
    }
}
