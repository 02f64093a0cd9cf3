package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import io.millrace.planner.schema.ProtoShapes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Base64;
import java.util.List;
import java.util.function.ToIntFunction;

/** Converts a case's JSON to and from Protobuf, by way of Protobuf's own library. */
final class ProtoPayloads {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final long NANOS_PER_MILLI = 1_000_000;

    private ProtoPayloads() {}

    static Message message(JsonNode value, Descriptor type) {
        DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
        for (FieldDescriptor field : type.getFields()) {
            OneofDescriptor oneof = field.getRealContainingOneof();
            JsonNode given =
                    Payloads.field(oneof == null ? value : Payloads.field(value, name(oneof)), field.getName());
            if (field.isRepeated()) {
                Payloads.items(given).forEach(item -> message.addRepeatedField(field, datum(item, field)));
            } else if (Payloads.isGiven(given)) {
                message.setField(field, datum(given, field));
            }
        }
        return message.build();
    }

    private static String name(OneofDescriptor oneof) {
        return oneof.getName() + "_" + oneof.getIndex();
    }

    private static Object datum(JsonNode value, FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case BOOLEAN -> Boolean.valueOf(value.asText());
            case INT -> (int) value.asLong();
            case LONG -> value.asLong();
            case FLOAT -> (float) value.asDouble();
            case DOUBLE -> value.asDouble();
            case STRING -> value.asText("");
            case BYTE_STRING -> ByteString.copyFrom(Base64.getDecoder().decode(value.asText("")));
            case ENUM -> field.getEnumType().findValueByName(value.asText());
            case MESSAGE ->
                message(
                        ProtoShapes.isWrapper(field) ? JSON.objectNode().set("value", value) : spelledOut(value, field),
                        field.getMessageType());
        };
    }

    /** The fields of a well-known message that stands for a scalar. */
    private static JsonNode spelledOut(JsonNode value, FieldDescriptor field) {
        ObjectNode fields = JSON.objectNode();
        return switch (field.getMessageType().getFullName()) {
            case "google.protobuf.Timestamp" -> {
                Instant time = Instant.ofEpochMilli(value.asLong());
                yield fields.put("seconds", time.getEpochSecond()).put("nanos", time.getNano());
            }
            case "google.type.Date" -> {
                LocalDate date = LocalDate.ofEpochDay(value.asLong());
                yield fields.put("year", date.getYear())
                        .put("month", date.getMonthValue())
                        .put("day", date.getDayOfMonth());
            }
            case "google.type.TimeOfDay" -> {
                LocalTime time = LocalTime.MIDNIGHT.plusNanos(value.asLong() * NANOS_PER_MILLI);
                yield fields.put("hours", time.getHour())
                        .put("minutes", time.getMinute())
                        .put("seconds", time.getSecond())
                        .put("nanos", time.getNano());
            }
            case "confluent.type.Decimal" -> {
                BigDecimal number = new BigDecimal(value.asText("0"));
                yield fields.put("value", number.unscaledValue().toByteArray()).put("scale", number.scale());
            }
            default -> value;
        };
    }

    static JsonNode json(Message message) {
        ObjectNode object = JSON.objectNode();
        message.getDescriptorForType()
                .getRealOneofs()
                .forEach(oneof -> object.set(name(oneof), message.hasOneof(oneof) ? JSON.objectNode() : null));
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            Object datum = message.getField(field);
            JsonNode value = datum instanceof List<?> items
                    ? Payloads.collect(
                            items.stream().map(item -> json(item, field)),
                            field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
                                    && field.getMessageType().getName().endsWith("Entry"))
                    : field.hasPresence() && !message.hasField(field) ? JSON.nullNode() : json(datum, field);
            OneofDescriptor oneof = field.getRealContainingOneof();
            if ((oneof == null ? object : object.get(name(oneof))) instanceof ObjectNode parent) {
                parent.set(field.getName(), value);
            }
        }
        return object;
    }

    private static JsonNode json(Object datum, FieldDescriptor field) {
        if (!(datum instanceof Message message)) {
            return datum instanceof ByteString bytes ? JSON.binaryNode(bytes.toByteArray()) : Payloads.scalar(datum);
        }
        JsonNode fields = json(message);
        ToIntFunction<String> number = name -> fields.path(name).asInt();
        return switch (field.getMessageType().getFullName()) {
            case "google.protobuf.Timestamp" ->
                JSON.numberNode(Instant.ofEpochSecond(fields.path("seconds").asLong(), number.applyAsInt("nanos"))
                        .toEpochMilli());
            case "google.type.Date" ->
                JSON.numberNode(
                        LocalDate.of(number.applyAsInt("year"), number.applyAsInt("month"), number.applyAsInt("day"))
                                .toEpochDay());
            case "google.type.TimeOfDay" ->
                JSON.numberNode(LocalTime.of(
                                        number.applyAsInt("hours"),
                                        number.applyAsInt("minutes"),
                                        number.applyAsInt("seconds"),
                                        number.applyAsInt("nanos"))
                                .toNanoOfDay()
                        / NANOS_PER_MILLI);
            case "confluent.type.Decimal" ->
                JSON.numberNode(new BigDecimal(
                        new BigInteger(
                                Base64.getDecoder().decode(fields.path("value").asText())),
                        number.applyAsInt("scale")));
            default -> ProtoShapes.isWrapper(field) ? fields.path("value") : fields;
        };
    }
}
