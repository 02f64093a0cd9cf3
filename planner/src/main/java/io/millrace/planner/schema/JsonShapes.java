package io.millrace.planner.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.planner.schema.Shape.Kind;
import io.millrace.planner.schema.Shape.Part;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads JSON Schemas. What says nothing of a value's type is ignored, and a value of no one type has the kind NULL. */
public final class JsonShapes {
    /** Followed by a number, this names the branches of a union. */
    public static final String BRANCH = "io.confluent.connect.json.OneOf.field.";
    /** The name of a map that is written as a list of entries. */
    public static final String ENTRIES = "entries";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Shape UNKNOWN = Shape.of(Kind.NULL);

    private final Map<String, JsonNode> documents = new HashMap<>();
    private final IdentityHashMap<JsonNode, Shape> known = new IdentityHashMap<>();

    private JsonShapes() {}

    static Shape of(SchemaText schema) {
        JsonShapes shapes = new JsonShapes();
        schema.dependencies().forEach((name, other) -> shapes.documents.put(name, parse(other)));
        JsonNode root = parse(schema);
        return shapes.shape(root, root);
    }

    private static JsonNode parse(SchemaText schema) {
        try {
            JsonNode root = JSON.readTree(schema.text());
            if (!root.isObject() && !root.isBoolean()) {
                throw new SchemaException("a JSON Schema must be an object");
            }
            return root;
        } catch (JsonProcessingException e) {
            throw new SchemaException("the JSON Schema is malformed: " + e.getOriginalMessage());
        }
    }

    private Shape shape(JsonNode node, JsonNode document) {
        Shape shape = known.putIfAbsent(node, UNKNOWN); // What a schema within itself is taken for.
        if (shape == null) {
            shape = node.has("$ref") ? referred(node.path("$ref").asText(), document) : direct(node, document);
            known.put(node, shape);
        }
        return shape;
    }

    private Shape referred(String reference, JsonNode document) {
        String[] halves = reference.split("#", 2);
        boolean own =
                halves[0].isEmpty() || halves[0].equals(document.path("$id").asText());
        JsonNode target = own ? document : documents.get(halves[0]);
        if (target == null) {
            throw new SchemaException("the JSON Schema refers to " + halves[0] + ", which is not among its references");
        }
        String pointer = halves.length == 1 ? "" : halves[1];
        return pointer.isEmpty() || pointer.startsWith("/") ? shape(target.at(pointer), target) : UNKNOWN;
    }

    private Shape direct(JsonNode node, JsonNode document) {
        JsonNode type = node.path("type");
        JsonNode choices = node.has("oneOf") ? node.path("oneOf") : node.path("anyOf");
        if (type.isArray()) {
            return union(type.valueStream()
                    .map(name -> typed(name.asText(), node, document))
                    .toList());
        }
        if (choices.isArray() && !type.isTextual()) {
            return union(
                    choices.valueStream().map(choice -> shape(choice, document)).toList());
        }
        if (node.has("allOf") && !node.has("properties") && node.path("allOf").size() == 1) {
            return shape(node.path("allOf").path(0), document);
        }
        boolean symbols =
                node.path("enum").path(0).isTextual() || node.path("const").isTextual();
        return typed(
                type.asText(symbols ? "string" : node.has("properties") || node.has("allOf") ? "object" : ""),
                node,
                document);
    }

    private static Shape union(List<Shape> choices) {
        List<Part> branches = new ArrayList<>();
        int number = 0;
        for (Shape choice : choices) {
            branches.add(new Part(choice.kind() == Kind.NULL ? "" : BRANCH + number++, choice));
        }
        return Shape.of(Kind.UNION, "", branches);
    }

    private Shape typed(String type, JsonNode node, JsonNode document) {
        String connectType = node.path("connect.type").asText();
        JsonNode parameters = node.path("connect.parameters");
        SqlType logical = switch (node.path("title").asText().replace(AvroShapes.CONNECT_TYPES, "connect ")) {
            case "connect Date" -> SqlType.DATE;
            case "connect Time" -> SqlType.TIME;
            case "connect Timestamp" -> SqlType.TIMESTAMP;
            case "connect Decimal" ->
                Shape.decimal(
                        parameters.path("connect.decimal.precision").asText(null),
                        parameters.path("scale").asText(null));
            default -> null;
        };
        return switch (type) {
            case "boolean" -> Shape.of(Kind.BOOLEAN);
            case "integer" -> Shape.logical(connectType.matches("int(8|16|32)") ? Kind.INT : Kind.LONG, logical);
            case "number" -> Shape.logical(Kind.DOUBLE, logical);
            case "string" -> Shape.of(connectType.equals("bytes") ? Kind.BYTES : Kind.STRING);
            case "array" -> {
                JsonNode entry = node.at("/items/properties");
                yield connectType.equals("map")
                        ? Shape.of(
                                Kind.MAP,
                                ENTRIES,
                                Shape.map(shape(entry.path("key"), document), shape(entry.path("value"), document))
                                        .parts())
                        : Shape.array(shape(node.path("items"), document));
            }
            case "object" ->
                connectType.equals("map")
                        ? Shape.map(Shape.of(Kind.STRING), shape(node.path("additionalProperties"), document))
                        : object(node, document);
            default -> UNKNOWN;
        };
    }

    /** A field that may be left out has an empty fallback. */
    private Shape object(JsonNode node, JsonNode document) {
        Map<String, Part> fields = new LinkedHashMap<>();
        node.path("allOf")
                .forEach(other -> shape(other, document).parts().forEach(part -> fields.put(part.name(), part)));
        Set<String> required =
                node.path("required").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
        node.path("properties")
                .propertyStream()
                .sorted(Comparator.comparingInt(
                        property -> property.getValue().path("connect.index").asInt(Integer.MAX_VALUE)))
                .forEach(property -> {
                    String name = property.getKey();
                    Shape shape = shape(property.getValue(), document);
                    Optional<byte[]> fallback = Optional.ofNullable(
                                    property.getValue().get("default"))
                            .map(JsonNode::toString)
                            .or(() -> Optional.of("null").filter(text -> shape.isNullable()))
                            .or(() -> Optional.of("").filter(text -> !required.contains(name)))
                            .map(text -> text.getBytes(UTF_8));
                    fields.put(name, new Part(name, shape, 0, () -> fallback));
                });
        return Shape.of(Kind.RECORD, "", List.copyOf(fields.values()));
    }
}
