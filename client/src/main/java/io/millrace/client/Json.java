package io.millrace.client;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;

/**
 * Reads JSON trees whose fractions stay as written. Jackson's own trees pass them through a double or a BigDecimal,
 * and each changes some: {@code 12.50}, {@code 0.00000001}, {@code -0.0}.
 */
public final class Json {
    public static final JsonFactory FACTORY = new JsonFactory();
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private Json() {}

    public static ObjectNode object() {
        return NODES.objectNode();
    }

    public static JsonNode parse(String text) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text)) {
            return parser.nextToken() == null ? NODES.missingNode() : read(parser);
        }
    }

    /** Reads the value that starts at the current token, and no further. The parser limits the nesting. */
    public static JsonNode read(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser);
            case START_ARRAY -> readArray(parser);
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? NODES.numberNode(parser.getBigIntegerValue())
                        : NODES.numberNode(parser.getLongValue());
            case VALUE_NUMBER_FLOAT -> NODES.rawValueNode(new RawValue(parser.getText()));
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            case VALUE_NULL -> NODES.nullNode();
            default -> throw new IllegalStateException("no value starts at " + parser.currentToken());
        };
    }

    /** As {@code toString}, but much quicker for the commonest nodes. */
    public static String write(JsonNode node) {
        if (node.isTextual()) {
            StringBuilder json = new StringBuilder(node.textValue().length() + 2).append('"');
            JsonStringEncoder.getInstance().quoteAsString(node.textValue(), json);
            return json.append('"').toString();
        }
        return node.isNull() ? "null" : node.toString();
    }

    /** Whether a node of these trees is a number. */
    public static boolean isNumber(JsonNode node) {
        return node.isNumber() || node.isPojo();
    }

    /** A string's own text, or the JSON of anything else. */
    public static String text(JsonNode node) {
        return node.isContainerNode() || node.isPojo() ? node.toString() : node.asText();
    }

    private static JsonNode readObject(JsonParser parser) throws IOException {
        ObjectNode object = object();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            object.set(name, read(parser));
        }
        return object;
    }

    private static JsonNode readArray(JsonParser parser) throws IOException {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(read(parser));
        }
        return array;
    }
}
