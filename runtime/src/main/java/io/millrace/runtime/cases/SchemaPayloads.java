package io.millrace.runtime.cases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.AvroShapes;
import io.millrace.planner.schema.JsonShapes;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The bytes of keys or values in the formats that have schemas. Inputs are written with the subject's latest. */
record SchemaPayloads(FormatSpec format, String subject, Registry registry) {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    byte[] encode(JsonNode value) throws IOException {
        Registered own = requireNonNull(format.schema());
        if (!format.citesSchemas()) {
            return ProtoPayloads.message(value, message(own.schema())).toByteArray();
        }
        Registered latest = registry.latest(subject)
                .orElseGet(() -> new Registered(registry.register(subject, own.schema()), own.schema()));
        SchemaText schema = latest.schema();
        ByteWriter out = new ByteWriter().writeByte(0).writeInt(latest.id());
        switch (schema.language()) {
            case AVRO -> out.write(AvroPayloads.encode(value, AvroShapes.parse(schema)));
            case JSON ->
                out.write(convert(value, schema.shape(null), true).toString().getBytes(UTF_8));
            case PROTOBUF -> {
                List<Integer> indexes = Stream.iterate(message(schema), Objects::nonNull, Descriptor::getContainingType)
                        .map(Descriptor::getIndex)
                        .toList();
                out.writeSigned(indexes.size());
                IntStream.range(0, indexes.size())
                        .forEach(step -> out.writeSigned(indexes.get(indexes.size() - 1 - step)));
                out.write(ProtoPayloads.message(value, message(schema)).toByteArray());
            }
        }
        return out.toArray();
    }

    private Descriptor message(SchemaText schema) {
        return ProtoFiles.message(ProtoFiles.parse(schema), format.options().get(FormatSpec.FULL_NAME));
    }

    JsonNode decode(byte[] bytes) throws IOException {
        JsonNode value = format.citesSchemas()
                ? decodeFramed(new ByteReader().reset(bytes))
                : ProtoPayloads.json(DynamicMessage.parseFrom(
                        message(requireNonNull(format.schema()).schema()), bytes));
        if (value instanceof ObjectNode record) { // As Kafka Connect's converters have it.
            record.properties()
                    .forEach(field -> field.setValue(
                            field.getValue().isBinary()
                                            && field.getValue().asText().isEmpty()
                                    ? JSON.nullNode()
                                    : field.getValue()));
        }
        return value;
    }

    private JsonNode decodeFramed(ByteReader in) throws IOException {
        Mismatch.unlessEqual("first byte of a payload", 0, in.readByte());
        int id = in.readInt();
        SchemaText schema = registry.byId(id)
                .orElseThrow(() -> new Mismatch("a payload cites the unknown schema " + id))
                .schema();
        Mismatch.unlessEqual("whether schema " + id + " is a version of " + subject, true, registry.has(subject, id));
        if (schema.language() != Language.PROTOBUF) {
            return schema.language() == Language.AVRO
                    ? AvroPayloads.decode(rest(in), AvroShapes.parse(schema))
                    : convert(Payloads.JSON.readTree(rest(in)), schema.shape(null), false);
        }
        long count = in.readSigned();
        Descriptor type = ProtoFiles.parse(schema).getMessageTypes().get(count == 0 ? 0 : (int) in.readSigned());
        for (long step = 1; step < count; step++) {
            type = type.getNestedTypes().get((int) in.readSigned());
        }
        return ProtoPayloads.json(DynamicMessage.parseFrom(type, rest(in)));
    }

    private static byte[] rest(ByteReader in) {
        return Arrays.copyOfRange(in.array(), in.position(), in.array().length);
    }

    /** Between a case's JSON and that of a JSON Schema, which differ in names, maps and the spelling of scalars. */
    private static JsonNode convert(JsonNode value, Shape nullable, boolean toPayload) {
        Shape shape = nullable.nonNull();
        if (!Payloads.isGiven(value)) {
            return JSON.nullNode();
        }
        ObjectNode object = JSON.objectNode();
        if (shape.kind() == Shape.Kind.RECORD) {
            shape.parts()
                    .forEach(part -> object.set(
                            part.name(),
                            convert(
                                    toPayload ? Payloads.field(value, part.name()) : value.path(part.name()),
                                    part.shape(),
                                    toPayload)));
            return object;
        }
        if (shape.kind() == Shape.Kind.MAP) {
            return Payloads.collect(
                    Payloads.items(value)
                            .map(entry -> JSON.objectNode()
                                    .<ObjectNode>set("key", entry.path("key"))
                                    .set("value", convert(entry.path("value"), shape.part(1), toPayload))),
                    !toPayload || !shape.name().equals(JsonShapes.ENTRIES));
        }
        if (shape.kind() == Shape.Kind.ARRAY) {
            return Payloads.collect(value.valueStream().map(item -> convert(item, shape.part(0), toPayload)), false);
        }
        if (shape.logical() instanceof DecimalType decimal) {
            return JSON.numberNode(new BigDecimal(value.asText()).setScale(decimal.scale()));
        }
        return switch (shape.kind()) {
            case FLOAT, DOUBLE -> JSON.numberNode(value.asDouble());
            case INT, LONG -> toPayload ? JSON.numberNode(value.asLong()) : value;
            case BOOLEAN -> toPayload ? JSON.booleanNode(value.asBoolean()) : value;
            case STRING -> toPayload ? JSON.textNode(value.asText()) : value;
            case BYTES -> JSON.binaryNode(Base64.getDecoder().decode(value.asText()));
            default -> value;
        };
    }
}
