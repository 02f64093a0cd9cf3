package io.millrace.runtime.registry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.millrace.planner.schema.AvroShapes;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.schema.Shape;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.SchemaCompatibility;

/** The levels of the embedded registry. BACKWARD means that the new schema reads what the old one wrote. */
enum Compatibility {
    NONE,
    BACKWARD,
    BACKWARD_TRANSITIVE,
    FORWARD,
    FORWARD_TRANSITIVE,
    FULL,
    FULL_TRANSITIVE;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** Why a schema cannot follow these, which are oldest first. */
    Optional<String> problem(SchemaText next, List<SchemaText> earlier) {
        boolean backward = this != NONE && !name().startsWith("FORWARD");
        boolean forward = this != NONE && !name().startsWith("BACKWARD");
        return earlier.stream()
                .skip(name().endsWith("TRANSITIVE") ? 0 : Math.max(0, earlier.size() - 1))
                .flatMap(old -> Stream.concat(
                        backward ? unreadable(next, old) : Stream.empty(),
                        forward ? unreadable(old, next) : Stream.empty()))
                .findFirst();
    }

    /** The text without its layout. */
    static String canonical(SchemaText schema) {
        try {
            if (schema.language() == Language.PROTOBUF) {
                return schema.text().strip();
            }
            JsonNode tree = JSON.readTree(schema.text());
            boolean primitive = schema.language() == Language.AVRO
                    && tree.size() == 1
                    && tree.path("type").isTextual();
            return (primitive ? tree.path("type") : tree).toString();
        } catch (JsonProcessingException lenientlyParsed) {
            return schema.text();
        }
    }

    private static Stream<String> unreadable(SchemaText reader, SchemaText writer) {
        if (reader.language() != writer.language()) {
            return Stream.of("one schema is " + reader.language() + " and the other " + writer.language());
        }
        return switch (reader.language()) {
            case AVRO ->
                SchemaCompatibility.checkReaderWriterCompatibility(AvroShapes.parse(reader), AvroShapes.parse(writer))
                        .getResult()
                        .getIncompatibilities()
                        .stream()
                        .map(fault -> fault.getType() + " at " + fault.getLocation() + ": " + fault.getMessage());
            case PROTOBUF -> unreadable(ProtoFiles.parse(reader), ProtoFiles.parse(writer));
            case JSON -> unreadable(reader.shape(null), writer.shape(null), "#", new HashSet<>()).stream();
        };
    }

    /** Protobuf goes by numbers, so a field may come, go or be renamed, but must keep its encoding. */
    private static Stream<String> unreadable(FileDescriptor reader, FileDescriptor writer) {
        Map<String, Descriptor> messages = ProtoFiles.withNested(reader.getMessageTypes())
                .collect(Collectors.toMap(Descriptor::getFullName, message -> message));
        return ProtoFiles.withNested(writer.getMessageTypes()).flatMap(old -> {
            Descriptor same = messages.get(old.getFullName());
            if (same == null) {
                return old.getOptions().getMapEntry()
                        ? Stream.empty()
                        : Stream.of("message " + old.getFullName() + " is missing");
            }
            return same.getFields().stream()
                    .filter(field -> {
                        FieldDescriptor before = old.findFieldByNumber(field.getNumber());
                        return before == null
                                ? field.isRequired()
                                : !encoding(before).equals(encoding(field));
                    })
                    .map(field -> "field " + field.getFullName() + " has changed its type, or is newly required");
        });
    }

    private static String encoding(FieldDescriptor field) {
        return switch (field.getType()) {
            case INT32, INT64, UINT32, UINT64, BOOL, ENUM -> "varint";
            case SINT32, SINT64 -> "zigzag";
            case FIXED32, SFIXED32 -> "fixed32";
            case FIXED64, SFIXED64 -> "fixed64";
            case STRING, BYTES -> "bytes";
            case FLOAT, DOUBLE -> field.getType().name();
            case MESSAGE, GROUP ->
                field.isMapField() ? "map" : field.getMessageType().getFullName();
        };
    }

    /** For JSON Schema. It compares types and required properties, and no other constraints. */
    private static Optional<String> unreadable(Shape reader, Shape writer, String path, Set<List<Shape>> seen) {
        if (!seen.add(List.of(reader, writer))
                || reader.kind() == Shape.Kind.NULL
                || writer.kind() == Shape.Kind.NULL) {
            return Optional.empty();
        }
        Optional<String> changed = Optional.of(path + " changes from " + writer.nonNull() + " to " + reader.nonNull());
        if (writer.kind() == Shape.Kind.UNION) {
            return writer.isNullable() && !reader.isNullable()
                    ? Optional.of(path + " can no longer be null")
                    : writer.branches().stream()
                            .flatMap(branch -> unreadable(reader, branch.shape(), path, seen).stream())
                            .findFirst();
        }
        if (reader.kind() == Shape.Kind.UNION) {
            return reader.branches().stream()
                            .anyMatch(branch -> unreadable(branch.shape(), writer, path, seen)
                                    .isEmpty())
                    ? Optional.empty()
                    : changed;
        }
        boolean widens = (writer.kind() == Shape.Kind.INT || writer.kind() == Shape.Kind.LONG)
                && (reader.kind() == Shape.Kind.LONG || reader.kind() == Shape.Kind.DOUBLE);
        if (reader.kind() != writer.kind() && !widens) {
            return changed;
        }
        Map<String, Shape> before =
                writer.parts().stream().collect(Collectors.toMap(Shape.Part::name, Shape.Part::shape));
        return reader.parts().stream()
                .flatMap(part -> {
                    String inner = path + "/" + part.name();
                    Shape old = before.get(part.name());
                    return old != null
                            ? unreadable(part.shape(), old, inner, seen).stream()
                            : Stream.of(inner + " is newly required")
                                    .filter(unused -> part.fallback().get().isEmpty());
                })
                .findFirst();
    }
}
