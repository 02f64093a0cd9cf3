package io.millrace.server.entity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action;
import io.millrace.planner.catalog.Catalog;
import io.millrace.runtime.connect.Connect;
import io.millrace.sql.Secrets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Connectors as CREATE, DROP, SHOW and DESCRIBE give them. */
final class ConnectorEntities {
    private static final String CLASS = "connector.class";
    private static final String RUNNING = "RUNNING";
    private static final String UNASSIGNED = "UNASSIGNED";

    private final Connect connect;
    private final Catalog catalog;
    private final SourceEntities sources;

    ConnectorEntities(Connect connect, Catalog catalog, SourceEntities sources) {
        this.connect = connect;
        this.catalog = catalog;
        this.sources = sources;
    }

    /** {@code entity} starts one of a type. */
    ObjectNode of(Action.Connector action, Function<String, ObjectNode> entity) {
        return switch (action.verb()) {
            case CREATE -> created(action, entity.apply("connector_info"));
            case DROP -> entity.apply("drop_connector").put("connectorName", action.name());
            case DESCRIBE -> description(action.name(), entity.apply("connector_description"));
            case LIST -> list(action.type(), entity.apply("connector_list"));
            case LIST_PLUGINS -> plugins(entity.apply("connector_plugins_list"));
        };
    }

    private static ObjectNode created(Action.Connector action, ObjectNode entity) {
        ObjectNode info = entity.putObject("info").put("name", action.name()).put("type", action.type());
        ObjectNode config = info.putObject("config").put("name", action.name());
        action.config().forEach((name, value) -> config.put(name, Secrets.maskProperty(name, value)));
        info.putArray("tasks");
        return entity;
    }

    private ObjectNode description(String name, ObjectNode entity) {
        Map<String, String> config = new TreeMap<>();
        connect.config(name).forEachEntry((key, value) -> config.put(key, value.asText()));
        entity.put("connectorClass", config.getOrDefault(CLASS, ""));
        JsonNode known = connect.status(name);
        ObjectNode status = entity.putObject("status")
                .put("name", name)
                .put("type", known.path("type").asText("unknown"));
        state(known.path("connector"), status.putObject("connector"), config);
        ArrayNode tasks = status.putArray("tasks");
        known.path("tasks")
                .forEach(task ->
                        state(task, tasks.addObject().put("id", task.path("id").asInt()), config));
        List<String> topics = connect.topics(name);
        entity.putArray("sources")
                .addAll(catalog.sources().stream()
                        .filter(source -> topics.contains(source.topic()))
                        .map(source -> sources.description(source, false))
                        .toList());
        return entity.set("topics", Fields.texts(topics));
    }

    /** Only the fields that ksqlDB's clients know. */
    private static void state(JsonNode from, ObjectNode to, Map<String, String> config) {
        to.put("state", from.path("state").asText(UNASSIGNED))
                .put("worker_id", from.path("worker_id").asText(""));
        if (from.hasNonNull("trace")) {
            to.put("trace", Secrets.maskIn(from.path("trace").asText(), config));
        }
    }

    private ObjectNode list(String wantedType, ObjectNode entity) {
        ArrayNode list = entity.putArray("connectors");
        Map<String, JsonNode> byName = new TreeMap<>();
        connect.connectors().properties().forEach(each -> byName.put(each.getKey(), each.getValue()));
        byName.forEach((name, connector) -> {
            String type = connector.at("/info/type").asText("unknown");
            if (wantedType.isEmpty() || wantedType.equals(type)) {
                list.addObject()
                        .put("name", name)
                        .put("type", type)
                        .put(
                                "className",
                                connector.at("/info/config").path(CLASS).asText())
                        .put("state", summary(connector.path("status")));
            }
        });
        return entity;
    }

    /** Connect calls a connector running although all its tasks have failed. */
    private static String summary(JsonNode status) {
        String state = status.at("/connector/state").asText(UNASSIGNED);
        int tasks = status.path("tasks").size();
        long running = status.path("tasks").findValuesAsText("state").stream()
                .filter(RUNNING::equals)
                .count();
        return "%s (%d/%d tasks RUNNING)"
                .formatted(state.equals(RUNNING) && tasks > 0 && running == 0 ? "WARNING" : state, running, tasks);
    }

    private ObjectNode plugins(ObjectNode entity) {
        ArrayNode list = entity.putArray("connectorsPlugins");
        connect.plugins()
                .forEach(plugin -> list.addObject()
                        .put("className", plugin.path("class").asText())
                        .put("type", plugin.path("type").asText("unknown"))
                        .put("version", plugin.path("version").asText("")));
        return entity;
    }
}
