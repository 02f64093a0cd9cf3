package io.millrace.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The result of a statement that is not a query. All its values are text.
 *
 * @param tag what the client is told was done
 * @param names of the columns; none if there are no rows to show
 */
record Answer(String tag, List<String> names, List<List<@Nullable String>> rows) {
    /** For the entities of the HTTP API that are lists: where the list is, then the fields to show. */
    private static final Map<String, List<String>> LISTS = Map.ofEntries(
            entry("streams", List.of("/streams", "name", "topic", "keyFormat", "valueFormat", "isWindowed")),
            entry("tables", List.of("/tables", "name", "topic", "keyFormat", "valueFormat", "isWindowed")),
            entry("queries", List.of("/queries", "id", "queryType", "state", "sinks", "queryString")),
            entry("catalog", List.of("/statements", "statement", "warning")),
            entry("kafka_topics", List.of("/topics", "name", "replicaInfo")),
            entry("properties", List.of("/properties", "name", "value", "level")),
            entry("function_names", List.of("/functions", "name", "type", "category")));

    private static final Set<String> COMMON_FIELDS = Set.of("@type", "statementText", "warnings");

    static Answer done(String tag) {
        return new Answer(tag, List.of(), List.of());
    }

    /** An entity that is not a plain list is shown field by field. */
    static Answer of(String tag, JsonNode entity) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        List<String> list = LISTS.get(entity.path("@type").asText());
        if (list == null) {
            entity.forEachEntry((name, value) -> {
                if (value.isObject()) {
                    value.forEachEntry((inner, part) -> addField(inner, part, rows));
                } else if (!COMMON_FIELDS.contains(name)) {
                    addField(name, value, rows);
                }
            });
            return new Answer(tag, List.of("field", "value"), rows);
        }
        List<String> fields = list.subList(1, list.size());
        for (JsonNode item : entity.at(list.get(0))) {
            rows.add(fields.stream()
                    .<@Nullable String>map(field -> text(item.path(field)))
                    .toList());
        }
        return new Answer(tag, fields.stream().map(Answer::snakeCase).toList(), rows);
    }

    private static void addField(String name, JsonNode value, List<List<@Nullable String>> rows) {
        for (JsonNode part : value.isArray() ? value : List.of(value)) {
            rows.add(Arrays.asList(snakeCase(name), text(part)));
        }
    }

    private static @Nullable String text(JsonNode value) {
        return value.isContainerNode() ? value.toString() : value.asText(null);
    }

    private static String snakeCase(String name) {
        return name.replaceAll("(?<=[a-z])([A-Z])", "_$1").toLowerCase(Locale.ROOT);
    }

    List<Column> columns() {
        return names.stream().map(name -> new Column(name, SqlType.STRING)).toList();
    }

    /** As DataRow messages. Text is the same in either format. */
    byte[] encode() {
        Outbox out = new Outbox();
        for (List<@Nullable String> row : rows) {
            out.begin('D').int16(row.size());
            for (String value : row) {
                byte[] bytes = value == null ? new byte[0] : value.getBytes(UTF_8);
                out.int32(value == null ? -1 : bytes.length).raw(bytes, 0, bytes.length);
            }
            out.end();
        }
        return out.take();
    }
}
