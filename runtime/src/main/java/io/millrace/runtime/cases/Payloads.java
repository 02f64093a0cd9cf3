package io.millrace.runtime.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.registry.Registry;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The bytes of keys and values, by way of Jackson and the JDK. Using the product's formats would hide their faults. */
record Payloads(FormatSpec format, List<Column> columns, String subject, Registry registry) {
    /** Keeps the digits and scale of every number. */
    static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    byte @Nullable [] encode(JsonNode value) {
        if (value.isNull() || value.isMissingNode()) {
            return null;
        }
        return switch (format.name()) {
            case "JSON" -> value.toString().getBytes(UTF_8);
            case "DELIMITED" -> value.asText().getBytes(UTF_8);
            case "KAFKA" -> encodeKafka(value);
            case "NONE" -> null;
            default -> columns.isEmpty() ? null : withSchema(payloads -> payloads.encode(value));
        };
    }

    private byte[] encodeKafka(JsonNode value) {
        return switch (kind()) {
            case INTEGER -> ByteBuffer.allocate(4).putInt(value.asInt()).array();
            case BIGINT -> ByteBuffer.allocate(8).putLong(value.asLong()).array();
            case DOUBLE -> ByteBuffer.allocate(8).putDouble(value.asDouble()).array();
            default -> value.asText().getBytes(UTF_8);
        };
    }

    JsonNode decode(byte @Nullable [] bytes) {
        if (bytes == null) {
            return NullNode.getInstance();
        }
        return switch (format.name()) {
            case "JSON" -> decodeJson(bytes);
            case "DELIMITED" -> new TextNode(new String(bytes, UTF_8));
            case "KAFKA" -> decodeKafka(bytes);
            case "NONE" -> NullNode.getInstance();
            default -> withSchema(payloads -> payloads.decode(bytes));
        };
    }

    static JsonNode decodeJson(byte[] bytes) {
        try {
            JsonNode value = JSON.reader()
                    .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .readTree(bytes);
            if (value.isNull()) {
                throw new Mismatch("a payload is the text null, where null is the absence of bytes");
            }
            return value;
        } catch (IOException e) {
            throw new Mismatch("a payload is not JSON: " + new String(bytes, UTF_8));
        }
    }

    private JsonNode decodeKafka(byte[] bytes) {
        if (kind() == Kind.STRING || kind() == Kind.BYTES) {
            return new TextNode(new String(bytes, UTF_8));
        }
        Mismatch.unlessEqual("length of a KAFKA " + kind(), kind() == Kind.INTEGER ? 4 : 8, bytes.length);
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return switch (kind()) {
            case INTEGER -> new LongNode(buffer.getInt());
            case BIGINT -> new LongNode(buffer.getLong());
            default -> new DecimalNode(BigDecimal.valueOf(buffer.getDouble()));
        };
    }

    private Kind kind() {
        return columns.isEmpty() ? Kind.STRING : columns.get(0).type().kind();
    }

    private interface Coding<T> {
        T apply(SchemaPayloads payloads) throws IOException;
    }

    private <T> T withSchema(Coding<T> coding) {
        try {
            return coding.apply(new SchemaPayloads(format, subject, registry));
        } catch (Mismatch mismatch) {
            throw mismatch;
        } catch (IOException | RuntimeException e) {
            throw new Mismatch("a record does not fit the schema of " + subject + ": " + e);
        }
    }

    static boolean isGiven(JsonNode value) {
        return !value.isNull() && !value.isMissingNode();
    }

    /** Whatever the case of its name. */
    static JsonNode field(JsonNode record, String name) {
        return record.path(
                record.has(name)
                        ? name
                        : record.propertyStream()
                                .map(Map.Entry::getKey)
                                .filter(name::equalsIgnoreCase)
                                .findFirst()
                                .orElse(name));
    }

    /** The elements of an array, or the entries of a map. */
    static Stream<JsonNode> items(JsonNode container) {
        return container.isObject()
                ? container
                        .propertyStream()
                        .map(entry -> JSON.createObjectNode()
                                .put("key", entry.getKey())
                                .set("value", entry.getValue()))
                : container.valueStream();
    }

    /** The reverse of {@link #items}. */
    static JsonNode collect(Stream<JsonNode> items, boolean areEntries) {
        if (!areEntries) {
            return JSON.createArrayNode().addAll(items.toList());
        }
        ObjectNode map = JSON.createObjectNode();
        items.forEach(entry -> map.set(entry.path("key").asText(), entry.path("value")));
        return map;
    }

    static JsonNode scalar(Object value) {
        if (value instanceof Double || value instanceof Float) {
            return JSON.getNodeFactory().numberNode(((Number) value).doubleValue());
        }
        return value instanceof Number || value instanceof Boolean
                ? JSON.valueToTree(value)
                : new TextNode(value.toString());
    }
}
