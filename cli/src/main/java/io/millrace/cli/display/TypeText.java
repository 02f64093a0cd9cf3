package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.sql.SqlPrinter;
import java.util.stream.Collectors;

/** The protocol's type trees, written as SQL. */
final class TypeText {
    private TypeText() {}

    static String of(JsonNode schema) {
        String type = schema.path("type").asText();
        return switch (type) {
            case "DECIMAL" ->
                "DECIMAL(" + schema.at("/parameters/precision") + ", " + schema.at("/parameters/scale") + ")";
            case "ARRAY" -> "ARRAY<" + of(schema.path("memberSchema")) + ">";
            // The protocol leaves out a map's key type, which for a stored column is nearly always this.
            case "MAP" -> "MAP<STRING, " + of(schema.path("memberSchema")) + ">";
            case "STRUCT" ->
                schema.path("fields")
                        .valueStream()
                        .map(field ->
                                SqlPrinter.identifier(field.path("name").asText()) + " " + of(field.path("schema")))
                        .collect(Collectors.joining(", ", "STRUCT<", ">"));
            default -> type;
        };
    }
}
