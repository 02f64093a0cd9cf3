package io.millrace.planner.schema;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import io.millrace.planner.schema.Shape.Kind;
import io.millrace.planner.schema.Shape.Part;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives the shapes of Protobuf messages. A oneof is a record of its fields, and comes before the other fields. */
public final class ProtoShapes {
    private final Map<Descriptor, Shape> messages = new HashMap<>();

    public Shape of(Descriptor message) {
        Shape record = messages.get(message);
        if (record == null) {
            record = Shape.of(Kind.RECORD, message.getFullName(), new ArrayList<>());
            messages.put(message, record);
            for (OneofDescriptor oneof : message.getRealOneofs()) {
                Shape choices = Shape.of(
                        Kind.RECORD,
                        "",
                        oneof.getFields().stream().map(this::part).toList());
                record.parts().add(optional(oneof.getName() + "_" + oneof.getIndex(), choices, 0));
            }
            for (FieldDescriptor field : message.getFields()) {
                if (field.getRealContainingOneof() == null) {
                    record.parts().add(part(field));
                }
            }
        }
        return record;
    }

    /** Whether the field is a message that only makes one scalar nullable. */
    public static boolean isWrapper(FieldDescriptor field) {
        return field.getType() == FieldDescriptor.Type.MESSAGE
                && field.getMessageType().getFile().getName().equals("google/protobuf/wrappers.proto");
    }

    /** The message that wraps a scalar. */
    public static Shape wrapper(Shape scalar) {
        return Shape.of(Kind.RECORD, "", List.of(optional("value", scalar, 1)));
    }

    /** The message that a map repeats. */
    public static Shape entry(Shape map) {
        return Shape.of(Kind.RECORD, "", List.of(optional("key", map.part(0), 1), optional("value", map.part(1), 2)));
    }

    public static SqlType.StructType entry(SqlType.MapType map) {
        return new SqlType.StructType(
                List.of(new SqlType.Column("key", map.key()), new SqlType.Column("value", map.value())));
    }

    private static Part optional(String name, Shape shape, int number) {
        return new Part(name, shape, number, () -> Optional.of(new byte[0]));
    }

    private Part part(FieldDescriptor field) {
        Shape shape = single(field);
        if (field.isRepeated()) {
            // An entry that lies within itself is not finished yet, and stays a record.
            shape = shape.kind() == Kind.RECORD && shape.parts().size() == 2 && isEntry(field.getMessageType())
                    ? Shape.map(shape.part(0), shape.part(1))
                    : Shape.array(shape);
        }
        return new Part(
                field.getName(),
                shape,
                field.getNumber(),
                () -> field.isRequired() ? Optional.empty() : Optional.of(new byte[0]));
    }

    private static boolean isEntry(Descriptor message) {
        return message.getName().endsWith("Entry")
                && message.getFields().stream()
                        .map(field -> field.getName() + field.getNumber())
                        .toList()
                        .equals(List.of("key1", "value2"))
                && !message.findFieldByNumber(1).isRepeated();
    }

    private Shape single(FieldDescriptor field) {
        return switch (field.getType()) {
            case BOOL -> Shape.of(Kind.BOOLEAN);
            case INT32, SINT32, SFIXED32 -> Shape.of(Kind.INT);
            case UINT32, FIXED32, INT64, UINT64, SINT64, FIXED64, SFIXED64 -> Shape.of(Kind.LONG);
            case FLOAT, DOUBLE, STRING, BYTES, ENUM ->
                Shape.of(Kind.valueOf(field.getType().name()));
            case GROUP -> Shape.of(Kind.NULL);
            case MESSAGE ->
                switch (field.getMessageType().getFullName()) {
                    case "google.protobuf.Timestamp" -> Shape.logical(Kind.LONG, SqlType.TIMESTAMP);
                    case "google.type.Date" -> Shape.logical(Kind.INT, SqlType.DATE);
                    case "google.type.TimeOfDay" -> Shape.logical(Kind.INT, SqlType.TIME);
                    case "confluent.type.Decimal" -> {
                        SqlType decimal = FieldMeta.decimal(field);
                        yield decimal == null ? Shape.of(Kind.NULL) : Shape.logical(Kind.RECORD, decimal);
                    }
                    default ->
                        isWrapper(field)
                                ? single(field.getMessageType().findFieldByNumber(1))
                                : of(field.getMessageType());
                };
        };
    }
}
