package io.millrace.system.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.SchemaText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Compares responses, each an object whose one field, {@code admin}, {@code query} or {@code queryProto}, names its kind. */
final class Responses {
    private static final String COLUMNS = "/row/columns";

    private Responses() {}

    /** By position. Further actual responses are allowed. */
    static void compare(JsonNode expected, List<JsonNode> actual) {
        for (int index = 0; index < expected.size(); index++) {
            String which = "response " + (index + 1);
            JsonNode wanted = expected.get(index);
            if (index >= actual.size()) {
                throw new CaseFailure(which, wanted, "no more responses");
            }
            JsonNode found = actual.get(index);
            if (wanted.has("query") && found.has("query")) {
                compareQuery(which, wanted.get("query"), found.get("query"));
            } else if (wanted.has("queryProto") && found.has("queryProto")) {
                compareProtobuf(which, wanted.get("queryProto"), found.get("queryProto"));
            } else if (!isSubset(wanted, found)) {
                throw new CaseFailure(which, wanted, found);
            }
        }
    }

    private static void compareQuery(String which, JsonNode expected, JsonNode actual) {
        if (expected.size() != actual.size()) {
            throw new CaseFailure("number of elements of " + which, expected, actual);
        }
        List<JsonNode> unmatched = new ArrayList<>();
        actual.forEach(element -> unmatched.add(element.at(COLUMNS)));
        for (int index = 0; index < expected.size(); index++) {
            JsonNode element = expected.get(index).deepCopy();
            JsonNode columns = element.at(COLUMNS);
            if (!columns.isMissingNode()) {
                ((ObjectNode) element.get("row")).remove("columns");
                int match = 0;
                while (match < unmatched.size() && !isSame(columns, unmatched.get(match))) {
                    match++;
                }
                if (match == unmatched.size()) {
                    throw new CaseFailure("rows of " + which, columns, actual.findValues("columns"));
                }
                unmatched.remove(match);
            }
            if (!isSubset(element, actual.get(index))) {
                throw new CaseFailure("element " + (index + 1) + " of " + which, element, actual.get(index));
            }
        }
    }

    /** An expected row is in Protobuf's text format. */
    private static void compareProtobuf(String which, JsonNode expected, JsonNode actual) {
        Descriptor type = ProtoFiles.message(
                ProtoFiles.parse(new SchemaText(
                        Language.PROTOBUF, actual.at("/0/header/protoSchema").asText(), List.of())),
                null);
        compareQuery(which, asColumns(expected, row -> row), asColumns(actual, row -> {
            try {
                return TextNode.valueOf(TextFormat.printer()
                        .printToString(DynamicMessage.parseFrom(
                                type, row.path("protobufBytes").binaryValue())));
            } catch (IOException e) {
                throw new CaseFailure("a row of " + which + " does not match its schema: " + e);
            }
        }));
    }

    private static JsonNode asColumns(JsonNode elements, UnaryOperator<JsonNode> text) {
        JsonNode copy = elements.deepCopy();
        for (JsonNode element : copy) {
            if (element.has("row")) {
                JsonNode columns = text.apply(element.get("row"));
                ((ObjectNode) element).putObject("row").set("columns", columns);
            }
        }
        return copy;
    }

    private static boolean isSubset(JsonNode expected, JsonNode actual) {
        return expected.isObject()
                ? actual.isObject()
                        && expected.propertyStream()
                                .allMatch(field -> isSubset(field.getValue(), actual.path(field.getKey())))
                : isSame(expected, actual);
    }

    /** Jackson's own equality ignores the scale of a decimal. */
    private static boolean isSame(JsonNode expected, JsonNode actual) {
        return expected.equals((one, other) -> isSameScalar(one, other) ? 0 : 1, actual);
    }

    private static boolean isSameScalar(JsonNode one, JsonNode other) {
        if (one.isNumber() && other.isNumber()) {
            return one.decimalValue().compareTo(other.decimalValue()) == 0
                    && one.decimalValue().scale() == other.decimalValue().scale();
        }
        return one.equals(other);
    }
}
