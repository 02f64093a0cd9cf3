package io.millrace.planner.schema;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FieldOptions;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The field option {@code confluent.field_meta}, whose parameters give a decimal's precision and scale. Its definition
 * is not linked, so it stays an unknown field of the options:
 *
 * <pre>
 * 1088: { repeated 2: { 1: key, 2: value } }
 * </pre>
 */
final class FieldMeta {
    private static final int EXTENSION = 1088;
    private static final int PARAMETERS = 2;

    private FieldMeta() {}

    /** From the parser's form of the parameters: a list of maps, or one map. */
    static FieldOptions options(@Nullable Object parameters) {
        UnknownFieldSet.Builder meta = UnknownFieldSet.newBuilder();
        for (Object item : parameters instanceof List<?> list ? list : Collections.singletonList(parameters)) {
            if (item instanceof Map<?, ?> parameter) {
                UnknownFieldSet entry = UnknownFieldSet.newBuilder()
                        .mergeLengthDelimitedField(1, ByteString.copyFromUtf8(String.valueOf(parameter.get("key"))))
                        .mergeLengthDelimitedField(2, ByteString.copyFromUtf8(String.valueOf(parameter.get("value"))))
                        .build();
                meta.mergeLengthDelimitedField(PARAMETERS, entry.toByteString());
            }
        }
        return FieldOptions.newBuilder()
                .setUnknownFields(UnknownFieldSet.newBuilder()
                        .mergeLengthDelimitedField(EXTENSION, meta.build().toByteString())
                        .build())
                .build();
    }

    static @Nullable SqlType decimal(FieldDescriptor field) {
        Map<String, String> parameters = new HashMap<>();
        try {
            for (ByteString meta : field.toProto()
                    .getOptions()
                    .getUnknownFields()
                    .getField(EXTENSION)
                    .getLengthDelimitedList()) {
                for (ByteString entry : within(meta, PARAMETERS)) {
                    parameters.put(
                            ByteString.copyFrom(within(entry, 1)).toStringUtf8(),
                            ByteString.copyFrom(within(entry, 2)).toStringUtf8());
                }
            }
        } catch (InvalidProtocolBufferException e) {
            throw new SchemaException("the options of field " + field.getName() + " are malformed");
        }
        return Shape.decimal(parameters.get("precision"), parameters.get("scale"));
    }

    /** As it follows a field's number in a .proto file. */
    static String text(DecimalType type) {
        return " [(confluent.field_meta) = { params: [{ value: \"%d\", key: \"precision\" }, { value: \"%d\", key: \"scale\" }] }]"
                .formatted(type.precision(), type.scale());
    }

    private static List<ByteString> within(ByteString message, int number) throws InvalidProtocolBufferException {
        return UnknownFieldSet.parseFrom(message).getField(number).getLengthDelimitedList();
    }
}
