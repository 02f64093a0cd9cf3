package io.millrace.planner.function.builtin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.extension.AcceptsNull;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import io.millrace.extension.Struct;
import io.millrace.planner.expr.ValueText;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions of JSON text. Output is compact, and decimals keep their digits. */
public final class JsonFunctions {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private JsonFunctions() {}

    /** Empty text gives a missing node. */
    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException malformed) {
            throw new EvaluationException(EvaluationException.quote(json) + " is not JSON");
        }
    }

    private static JsonNode parseOrMissing(@Nullable String json) {
        try {
            return json == null ? JSON.missingNode() : parse(json);
        } catch (EvaluationException malformed) {
            return JSON.missingNode();
        }
    }

    private static String unquoted(JsonNode node) {
        return node.isTextual() ? node.textValue() : node.toString();
    }

    @SqlFunction(
            name = "EXTRACTJSONFIELD",
            doc =
                    "The value at a path: $, then steps such as .name, [0] or [\"any name\"]. A string comes without quotes and all else as JSON, null included. An absent value gives NULL.",
            example = "EXTRACTJSONFIELD('{\"a\":[{\"b\":1.50}]}', '$.a[0].b')",
            result = "1.50")
    public static @Nullable String extract(String json, JsonPath path) {
        JsonNode found = path.find(parse(json));
        return found.isMissingNode() ? null : unquoted(found);
    }

    @SqlFunction(
            name = "IS_JSON_STRING",
            doc = "Whether the text is one JSON value. NULL gives false.",
            example = "IS_JSON_STRING('[1')",
            result = "false")
    public static boolean isJson(@AcceptsNull @Nullable String text) {
        return !parseOrMissing(text).isMissingNode();
    }

    @SqlFunction(
            name = "JSON_ARRAY_CONTAINS",
            doc = "Whether a JSON array holds a scalar of the same kind and value. Anything but an array gives false.",
            example = "JSON_ARRAY_CONTAINS('[1, \"2\"]', 2)",
            result = "false")
    public static <T> boolean arrayContains(String json, @AcceptsNull @Nullable T value) {
        return parseOrMissing(json) instanceof ArrayNode array
                && array.valueStream().anyMatch(element -> holds(element, value));
    }

    private static boolean holds(JsonNode node, @Nullable Object value) {
        if (value instanceof Integer || value instanceof Long) {
            return node.isIntegralNumber()
                    && node.canConvertToLong()
                    && node.longValue() == ((Number) value).longValue();
        } else if (value instanceof Double number) {
            return node.isFloatingPointNumber() && node.doubleValue() == number;
        } else if (value instanceof BigDecimal number) {
            return node.isFloatingPointNumber() && node.decimalValue().compareTo(number) == 0;
        } else if (value instanceof Boolean flag) {
            return node.isBoolean() && node.booleanValue() == flag;
        }
        return value == null ? node.isNull() : value.equals(node.textValue());
    }

    @SqlFunction(
            name = "JSON_ARRAY_LENGTH",
            doc = "The length of a JSON array; NULL for other JSON.",
            example = "JSON_ARRAY_LENGTH('[1, [2, 3]]')",
            result = "2")
    public static @Nullable Integer arrayLength(String json) {
        return parse(json) instanceof ArrayNode array ? array.size() : null;
    }

    @SqlFunction(
            name = "JSON_KEYS",
            doc = "The keys of a JSON object, in order; NULL for other JSON.",
            example = "JSON_KEYS('{\"b\":1,\"a\":2}')",
            result = "[b, a]")
    public static @Nullable List<String> keys(String json) {
        return parse(json) instanceof ObjectNode object
                ? object.propertyStream().map(Map.Entry::getKey).toList()
                : null;
    }

    @SqlFunction(
            name = "JSON_RECORDS",
            doc = "The fields of a JSON object, written as EXTRACTJSONFIELD does; NULL for other JSON.",
            example = "JSON_RECORDS('{\"a\":\"x\",\"b\":[1]}')",
            result = "{a=x, b=[1]}")
    public static @Nullable Map<String, String> records(String json) {
        return parse(json) instanceof ObjectNode object
                ? object.propertyStream()
                        .collect(Collectors.toMap(Map.Entry::getKey, field -> unquoted(field.getValue())))
                : null;
    }

    @SqlFunction(
            name = "JSON_ITEMS",
            doc = "The elements of a JSON array, each as JSON.",
            example = "JSON_ITEMS('[\"a\", 1]')",
            result = "[\"a\", 1]")
    public static List<String> items(String json) {
        if (!(parse(json) instanceof ArrayNode array)) {
            throw new EvaluationException(EvaluationException.quote(json) + " is not a JSON array");
        }
        return array.valueStream().map(JsonNode::toString).toList();
    }

    @SqlFunction(
            name = "JSON_CONCAT",
            doc =
                    "Merges objects, where later fields win. Otherwise joins arrays, where any other value is one element.",
            example = "JSON_CONCAT('[1]', '2')",
            result = "[1,2]")
    public static @Nullable String concat(String... jsons) {
        List<JsonNode> nodes = Arrays.stream(jsons).map(JsonFunctions::parse).toList();
        if (nodes.isEmpty() || nodes.stream().anyMatch(JsonNode::isMissingNode)) {
            return null;
        }
        if (nodes.size() == 1) {
            return nodes.get(0).toString();
        }
        if (nodes.stream().allMatch(JsonNode::isObject)) {
            ObjectNode merged = JSON.createObjectNode();
            nodes.forEach(node -> merged.setAll((ObjectNode) node));
            return merged.toString();
        }
        return JSON.createArrayNode()
                .addAll(nodes.stream()
                        .flatMap(node -> node.isArray() ? node.valueStream() : Stream.of(node))
                        .toList())
                .toString();
    }

    @SqlFunction(
            name = "TO_JSON_STRING",
            doc =
                    "Any value as JSON, with fields and keys sorted. NULL gives null, times are written as CAST does, and bytes in base64.",
            example = "TO_JSON_STRING(STRUCT(b := ARRAY[1.50], a := 'x'))",
            result = "{\"A\":\"x\",\"B\":[1.50]}")
    public static <T> String toJson(@AcceptsNull @Nullable T value) throws JsonProcessingException {
        String json = JSON.writeValueAsString(plain(value));
        Limits.length(json.length());
        return json;
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return value;
        } else if (value instanceof List<?> list) {
            return list.stream().map(JsonFunctions::plain).toList();
        }
        Map<String, @Nullable Object> fields = new TreeMap<>();
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, item) -> fields.put(ValueText.format(key), plain(item)));
        } else if (value instanceof Struct struct) {
            struct.names().forEach(name -> fields.put(name, plain(struct.get(name))));
        } else {
            return ValueText.format(value);
        }
        return fields;
    }
}
