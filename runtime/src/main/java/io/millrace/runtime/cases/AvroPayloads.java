package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.runtime.row.ByteWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Converts a case's JSON to and from Avro, by way of Avro's own library. */
final class AvroPayloads {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private AvroPayloads() {}

    static byte[] encode(JsonNode value, Schema schema) throws IOException {
        Object datum = datum(value, schema);
        if (schema.getType() == Schema.Type.BYTES && datum instanceof ByteBuffer raw) {
            return new ByteWriter().write(raw).toArray();
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new GenericDatumWriter<>(schema).write(datum, EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    static JsonNode decode(byte[] data, Schema schema) throws IOException {
        return json(
                schema.getType() == Schema.Type.BYTES
                        ? ByteBuffer.wrap(data)
                        : new GenericDatumReader<>(schema)
                                .read(null, DecoderFactory.get().binaryDecoder(data, null)),
                schema);
    }

    private static @Nullable Object datum(JsonNode value, Schema schema) {
        if (value.isNull() || value.isMissingNode()) {
            return null;
        }
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> Boolean.valueOf(value.asText());
            case INT -> new BigDecimal(value.asText()).intValue();
            case LONG -> new BigDecimal(value.asText()).longValue();
            case FLOAT -> Float.valueOf(value.asText());
            case DOUBLE -> Double.valueOf(value.asText());
            case STRING -> value.asText();
            case ENUM -> new GenericData.EnumSymbol(schema, value.asText());
            case BYTES ->
                schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
                        ? ByteBuffer.wrap(new BigDecimal(value.asText())
                                .setScale(decimal.getScale())
                                .unscaledValue()
                                .toByteArray())
                        : ByteBuffer.wrap(Base64.getDecoder().decode(value.asText()));
            case FIXED ->
                schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
                        ? new Conversions.DecimalConversion().toFixed(new BigDecimal(value.asText()), schema, decimal)
                        : new GenericData.Fixed(schema, Base64.getDecoder().decode(value.asText()));
            case ARRAY ->
                Payloads.items(value)
                        .map(item -> datum(item, schema.getElementType()))
                        .toList();
            case MAP -> {
                Map<String, @Nullable Object> map = new LinkedHashMap<>();
                value.forEachEntry((key, item) -> map.put(key, datum(item, schema.getValueType())));
                yield map;
            }
            case RECORD -> record(value, schema);
            case UNION -> union(value, schema);
        };
    }

    private static GenericRecord record(JsonNode value, Schema schema) {
        GenericRecord record = new GenericData.Record(schema);
        for (Schema.Field field : schema.getFields()) {
            JsonNode given = Payloads.field(value, field.name());
            record.put(
                    field.pos(),
                    given.isMissingNode() && field.hasDefaultValue()
                            ? GenericData.get().getDefaultValue(field)
                            : datum(given, field.schema()));
        }
        return record;
    }

    private static @Nullable Object union(JsonNode value, Schema schema) {
        List<Schema> branches = branches(schema);
        if (branches.size() == 1) {
            return datum(value, branches.get(0));
        }
        return branches.stream()
                .filter(branch -> Payloads.isGiven(Payloads.field(value, branch.getName())))
                .findFirst()
                .map(branch -> datum(Payloads.field(value, branch.getName()), branch))
                .orElse(null);
    }

    private static List<Schema> branches(Schema union) {
        return union.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
    }

    private static JsonNode json(@Nullable Object datum, Schema schema) {
        if (datum == null) {
            return JSON.nullNode();
        }
        ObjectNode object = JSON.objectNode();
        switch (schema.getType()) {
            case UNION -> {
                Schema chosen = schema.getTypes().get(GenericData.get().resolveUnion(schema, datum));
                branches(schema).forEach(branch -> object.putNull(branch.getName()));
                return object.size() == 1 ? json(datum, chosen) : object.set(chosen.getName(), json(datum, chosen));
            }
            case RECORD ->
                schema.getFields()
                        .forEach(field -> object.set(
                                field.name(), json(((GenericRecord) datum).get(field.pos()), field.schema())));
            case MAP ->
                ((Map<?, ?>) datum)
                        .forEach((key, item) -> object.set(key.toString(), json(item, schema.getValueType())));
            case ARRAY -> {
                Schema element = schema.getElementType();
                return Payloads.collect(
                        ((List<?>) datum).stream().map(item -> json(item, element)),
                        element.getName().equals("MapEntry") || element.getProp("connect.internal.type") != null);
            }
            case BYTES, FIXED -> {
                byte[] bytes = datum instanceof GenericFixed fixed
                        ? fixed.bytes()
                        : new ByteWriter().write((ByteBuffer) datum).toArray();
                return schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
                        ? JSON.numberNode(new BigDecimal(new BigInteger(bytes), decimal.getScale()))
                        : JSON.binaryNode(bytes);
            }
            default -> {
                return Payloads.scalar(datum);
            }
        }
        return object;
    }
}
