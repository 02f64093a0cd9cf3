package io.millrace.server.row;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.Identifiers;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** How the fields of an inserted object find their columns. */
public enum Matching {
    /** As ksqlDB does: a field's name is a SQL identifier, and its value has the JSON type of its column. */
    SQL,
    /** For loading files: names match as in the JSON format, and any value may come as a string. */
    JSON;

    /** One value for each column; a JSON null where no field matches. */
    List<JsonNode> fields(JsonNode object, List<Column> columns) {
        Map<String, JsonNode> folded = new HashMap<>();
        object.forEachEntry((name, value) ->
                folded.put(this == SQL ? Identifiers.fold(name) : name.toUpperCase(Locale.ROOT), value));
        return columns.stream()
                .map(column -> this == JSON && object.has(column.name())
                        ? object.path(column.name())
                        : folded.getOrDefault(column.name(), NullNode.getInstance()))
                .toList();
    }
}
