package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.client.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays out the entities that {@code /ksql} returns, as remarks and tables. */
record EntityView(Display display) {
    /** Returns false unless the entity only says how a statement went. */
    boolean showOutcome(JsonNode entity) {
        String outcome = switch (text(entity, "/@type")) {
            case "currentStatus" -> text(entity, "/commandStatus/message");
            case "warning_entity" -> text(entity, "/message");
            case "terminate_query" ->
                entity.path("wasTerminated").asBoolean() ? "Query terminated." : "The query was not running.";
            case "assert_topic" -> "Topic " + text(entity, "/topicName") + existence(entity);
            case "assert_schema" -> "The schema" + existence(entity);
            case "connector_info" -> "Created connector " + text(entity, "/info/name");
            case "drop_connector" -> "Dropped connector " + text(entity, "/connectorName");
            default -> null;
        };
        if (outcome != null) {
            display.remark(outcome);
        }
        return outcome != null;
    }

    /** Returns false if the entity is of an unknown type. */
    boolean showDescription(JsonNode entity) {
        String type = text(entity, "/@type");
        switch (type) {
            case "streams", "tables" ->
                sorted(
                        items(entity, type),
                        "Name=name",
                        "Topic=topic",
                        "Key format=keyFormat",
                        "Value format=valueFormat",
                        "Windowed=isWindowed");
            case "queries" -> {
                sorted(
                        items(entity, "queries").map(EntityView::withStatus),
                        "Query=id",
                        "Type=queryType",
                        "Status=status",
                        "Lag=lag",
                        "Tasks=tasks",
                        "Sink=sinks");
                items(entity, "queries").forEach(query -> lastError(query, " of " + text(query, "/id")));
            }
            case "kafka_topics" -> sorted(topics(entity), "Topic=name", "Partitions=partitions", "Replicas=replicas");
            case "kafka_topics_extended" ->
                sorted(
                        topics(entity),
                        "Topic=name",
                        "Partitions=partitions",
                        "Replicas=replicas",
                        "Consumers=consumerCount",
                        "Groups=consumerGroupCount");
            case "properties" -> properties(entity);
            case "variables" -> sorted(items(entity, "variables"), "Variable=name", "Value=value");
            case "catalog" -> table(items(entity, "statements"), "Statement=statement", "Warning=warning");
            case "views" -> sorted(items(entity, "views"), "View=name", "Statement=statement");
            case "type_list" ->
                sorted(
                        entity.path("types")
                                .propertyStream()
                                .map(named -> Json.object()
                                        .put("name", named.getKey())
                                        .put("type", TypeText.of(named.getValue()))),
                        "Name=name",
                        "Type=type");
            case "function_names" ->
                sorted(items(entity, "functions"), "Function=name", "Kind=type", "Category=category");
            case "describe_function" -> function(entity);
            case "sourceDescription" -> source(entity.path("sourceDescription"));
            case "source_descriptions" -> items(entity, "sourceDescriptions").forEach(this::source);
            case "queryDescription" -> query(entity.path("queryDescription"));
            case "query_descriptions" -> items(entity, "queryDescriptions").forEach(this::query);
            case "connector_list" ->
                sorted(items(entity, "connectors"), "Connector=name", "Type=type", "Class=className", "State=state");
            case "connector_plugins_list" ->
                sorted(items(entity, "connectorsPlugins"), "Class=className", "Type=type", "Version=version");
            case "connector_description" -> connector(entity);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void properties(JsonNode entity) {
        List<String> overridden =
                items(entity, "overwrittenProperties").map(JsonNode::asText).toList();
        sorted(
                items(entity, "properties")
                        .map(property ->
                                copy(property).put("set", overridden.contains(text(property, "/name")) ? "yes" : "")),
                "Property=name",
                "Value=value",
                "Level=level",
                "Set in session=set");
    }

    private void source(JsonNode source) {
        String kind = text(source, "/type");
        display.remark(kind + " " + text(source, "/name"));
        fact("Topic", text(source, "/topic"));
        fact("Partitions", text(source, "/partitions"));
        fact("Replicas", text(source, "/replication"));
        fact("Key format", text(source, "/keyFormat"));
        fact("Value format", text(source, "/valueFormat"));
        fact("Window", text(source, "/windowType"));
        fact("Timestamp", text(source, "/timestamp"));
        fact("Written by", join(items(source, "writeQueries").map(query -> query.path("id"))));
        fact("Read by", join(items(source, "readQueries").map(query -> query.path("id"))));
        columns(source, kind.equals("TABLE") ? "PRIMARY KEY" : "KEY");
        if (source.path("extended").asBoolean()) {
            section("Statement", text(source, "/statement"));
            section("Needed by", text(source, "/sourceConstraints"));
            section("Statistics", text(source, "/statistics"));
            section("Errors", text(source, "/errorStats"));
            items(source, "queryOffsetSummaries").forEach(this::offsets);
        }
        display.remark("");
    }

    private void offsets(JsonNode group) {
        display.remark("");
        display.remark("Offsets of " + text(group, "/groupId"));
        table(
                items(group, "topicSummaries")
                        .flatMap(topic -> items(topic, "offsets")
                                .map(offsets -> withLag(offsets, "consumerOffset", "logEndOffset")
                                        .put("topic", text(topic, "/kafkaTopic")))),
                "Topic=topic",
                "Partition=partition",
                "Start=logStartOffset",
                "Committed=consumerOffset",
                "End=logEndOffset",
                "Lag=lag");
    }

    private void query(JsonNode query) {
        display.remark(("QUERY " + text(query, "/id")).strip());
        fact("Type", text(query, "/queryType"));
        fact("State", text(query, "/state") + restoring(query));
        fact("Nodes", pairs(query.path("ksqlHostQueryStatus"), " ", ", "));
        fact("Sources", text(query, "/sources"));
        fact("Sinks", text(query, "/sinks"));
        fact("Window", text(query, "/windowType"));
        columns(query, "KEY");
        section("Statement", text(query, "/statementText"));
        section("Plan", text(query, "/executionPlan"));
        section("Topology", text(query, "/topology"));
        section("Settings", pairs(query.path("overriddenProperties"), " = ", "\n"));
        items(query, "queryErrors")
                .forEach(error -> section("Error (" + text(error, "/type") + ")", text(error, "/errorMessage")));
        if (query.path("queryErrors").isEmpty()) {
            lastError(query, "");
        }
        if (!query.path("tasksMetadata").isEmpty()) {
            display.remark("");
            table(
                    items(query, "tasksMetadata")
                            .flatMap(task -> items(task, "topicOffsets")
                                    .map(offsets -> withLag(offsets, "committedOffset", "endOffset")
                                            .put("task", text(task, "/taskId"))
                                            .put("node", text(task, "/node")))),
                    "Task=task",
                    "Node=node",
                    "Topic=topicPartitionEntity/topic",
                    "Partition=topicPartitionEntity/partition",
                    "Committed=committedOffset",
                    "End=endOffset",
                    "Lag=lag");
        }
        display.remark("");
    }

    private void columns(JsonNode owner, String keyWords) {
        display.remark("");
        table(
                items(owner, "fields")
                        .map(field -> Json.object()
                                .put("name", text(field, "/name"))
                                .put("type", TypeText.of(field.path("schema")))
                                .put("role", role(field, keyWords))),
                "Column=name",
                "Type=type",
                "Role=role");
    }

    private static String role(JsonNode field, String keyWords) {
        return switch (text(field, "/type")) {
            case "KEY" -> keyWords;
            case "HEADER" -> field.hasNonNull("headerKey") ? "HEADER('" + text(field, "/headerKey") + "')" : "HEADERS";
            default -> "";
        };
    }

    private void function(JsonNode function) {
        String name = text(function, "/name");
        String description = text(function, "/description");
        display.remark(name + " (" + text(function, "/type").toLowerCase(Locale.ROOT) + " function)");
        fact("About", description);
        fact("Author", text(function, "/author"));
        fact("Version", text(function, "/version"));
        for (JsonNode form : function.path("functions")) {
            String arguments = items(form, "arguments")
                    .map(argument -> (text(argument, "/name") + " " + text(argument, "/type")).strip()
                            + (argument.path("isVariadic").asBoolean() ? "..." : ""))
                    .collect(Collectors.joining(", "));
            display.remark("\n" + name + "(" + arguments + ") -> " + text(form, "/returnType"));
            if (!text(form, "/description").equals(description)) {
                fact("About", text(form, "/description"));
            }
            items(form, "arguments").forEach(argument -> fact(text(argument, "/name"), text(argument, "/description")));
        }
    }

    private void connector(JsonNode entity) {
        JsonNode status = entity.path("status");
        display.remark("CONNECTOR " + text(status, "/name"));
        fact("Class", text(entity, "/connectorClass"));
        fact("Type", text(status, "/type"));
        fact("State", text(status, "/connector/state"));
        fact("Worker", text(status, "/connector/worker_id"));
        fact("Topics", text(entity, "/topics"));
        fact("Sources", join(items(entity, "sources").map(source -> source.path("name"))));
        display.remark("");
        table(items(status, "tasks"), "Task=id", "State=state", "Worker=worker_id");
        section("Error", text(status, "/connector/trace"));
        items(status, "tasks").forEach(task -> section("Error of task " + text(task, "/id"), text(task, "/trace")));
    }

    private void fact(String label, String value) {
        if (!value.isEmpty()) {
            display.remark(String.format(Locale.ROOT, "  %-13s %s", label + ":", value));
        }
    }

    private void section(String title, String body) {
        if (!body.isBlank()) {
            display.remark("\n" + title + ":\n" + body.stripTrailing().indent(2));
        }
    }

    private void sorted(Stream<? extends JsonNode> items, String... columns) {
        table(items.sorted(Comparator.comparing(item -> text(item, pointer(columns[0])))), columns);
    }

    /** @param columns each {@code Heading=path/in/item} */
    private void table(Stream<? extends JsonNode> items, String... columns) {
        List<List<JsonNode>> rows = new ArrayList<>();
        items.forEachOrdered(item -> rows.add(
                Stream.of(columns).map(column -> cell(item.at(pointer(column)))).toList()));
        display.table(
                Stream.of(columns)
                        .map(column -> column.substring(0, column.indexOf('=')))
                        .toList(),
                rows);
    }

    private static String pointer(String column) {
        return "/" + column.substring(column.indexOf('=') + 1);
    }

    private static JsonNode cell(JsonNode value) {
        if (value.isMissingNode()) {
            return NullNode.getInstance();
        }
        return value.isArray() ? TextNode.valueOf(join(value.valueStream())) : value;
    }

    /** Its own {@code state} calls a paused query running, so go by the count of nodes in each status. */
    private static JsonNode withStatus(JsonNode query) {
        JsonNode counts = query.path("statusCount");
        String status = counts.size() == 1 ? counts.fieldNames().next() : pairs(counts, ": ", ", ");
        return copy(query).put("status", status + restoring(query)).put("tasks", pairs(query.path("nodes"), "=", ", "));
    }

    private static String restoring(JsonNode query) {
        return query.hasNonNull("restored")
                ? " (" + (int) (100 * query.path("restored").asDouble()) + "% restored)"
                : "";
    }

    private void lastError(JsonNode query, String whose) {
        Instant when = Instant.ofEpochSecond(query.at("/lastError/timestamp").asLong() / 1000);
        section("Last error" + whose + ", at " + when, text(query, "/lastError/errorMessage"));
    }

    private static Stream<JsonNode> topics(JsonNode entity) {
        return items(entity, "topics")
                .map(topic -> copy(topic)
                        .put("partitions", topic.path("replicaInfo").size())
                        .put("replicas", join(items(topic, "replicaInfo").distinct())));
    }

    private static ObjectNode withLag(JsonNode offsets, String committed, String end) {
        long done = offsets.path(committed).asLong(-1);
        return done < 0
                ? copy(offsets)
                : copy(offsets).put("lag", Math.max(0, offsets.path(end).asLong() - done));
    }

    private static String existence(JsonNode entity) {
        return entity.path("exists").asBoolean() ? " exists." : " does not exist.";
    }

    private static ObjectNode copy(JsonNode object) {
        ObjectNode copy = Json.object();
        object.forEachEntry(copy::set);
        return copy;
    }

    private static Stream<JsonNode> items(JsonNode owner, String field) {
        return owner.path(field).valueStream();
    }

    /** Empty if the value is absent or null. */
    private static String text(JsonNode owner, String pointer) {
        JsonNode value = cell(owner.at(pointer));
        return value.isNull() ? "" : Json.text(value);
    }

    private static String join(Stream<JsonNode> values) {
        return values.map(Json::text).collect(Collectors.joining(", "));
    }

    private static String pairs(JsonNode object, String link, String separator) {
        return object.propertyStream()
                .map(entry -> entry.getKey() + link + Json.text(entry.getValue()))
                .collect(Collectors.joining(separator));
    }
}
