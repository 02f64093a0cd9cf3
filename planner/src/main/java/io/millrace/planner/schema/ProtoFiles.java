package io.millrace.planner.schema;

import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.OptionElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Protobuf schemas: the text of a .proto file, or its descriptor in base64, as librdkafka's clients register it. */
public final class ProtoFiles {
    private static final Pattern MAP = Pattern.compile("map\\s*<\\s*([\\w.]+)\\s*,\\s*([\\w.]+)\\s*>");
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]++={0,2}");
    private static final Pattern SCALAR = Pattern.compile("double|float|bool|string|bytes|([us]?int|s?fixed)(32|64)");

    /** Every task and request that uses a schema parses it. */
    private static final Map<SchemaText, FileDescriptor> PARSED = Collections.synchronizedMap(new WeakHashMap<>());

    /** What a registry knows without references. */
    private static final Map<String, FileDescriptor> BUILT_IN = new HashMap<>();

    static {
        Stream.of(
                        AnyProto.getDescriptor(),
                        DescriptorProtos.getDescriptor(),
                        DurationProto.getDescriptor(),
                        EmptyProto.getDescriptor(),
                        FieldMaskProto.getDescriptor(),
                        StructProto.getDescriptor(),
                        TimestampProto.getDescriptor(),
                        WrappersProto.getDescriptor())
                .forEach(file -> BUILT_IN.put(file.getName(), file));
        builtIn("google.type", "Date", "int32 year = 1; int32 month = 2; int32 day = 3;");
        builtIn("google.type", "TimeOfDay", "int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4;");
        builtIn("google.type", "Money", "string currency_code = 1; int64 units = 2; int32 nanos = 3;");
        builtIn("google.type", "LatLng", "double latitude = 1; double longitude = 2;");
        builtIn("confluent.type", "Decimal", "bytes value = 1; uint32 precision = 2; int32 scale = 3;");
    }

    private ProtoFiles() {}

    private static void builtIn(String space, String message, String fields) {
        String path = space.replace('.', '/') + "/" + message.toLowerCase(Locale.ROOT) + ".proto";
        String text = "syntax = \"proto3\"; package %s; message %s { %s }".formatted(space, message, fields);
        BUILT_IN.put(path, link(path, text, BUILT_IN));
    }

    public static FileDescriptor parse(SchemaText schema) {
        FileDescriptor file = PARSED.get(schema);
        if (file == null) {
            file = linkAll(schema);
            PARSED.put(schema, file);
        }
        return file;
    }

    private static FileDescriptor linkAll(SchemaText schema) {
        Map<String, FileDescriptor> files = new HashMap<>(BUILT_IN);
        schema.dependencies().forEach((path, other) -> {
            if (!files.containsKey(path)) {
                files.put(path, link(path, other.text(), files));
            }
        });
        return link("default", schema.text(), files);
    }

    private static boolean isSerialized(String text) {
        return BASE64.matcher(text).matches();
    }

    /** The message of this name, with or without its package, or else the file's first. */
    public static Descriptor message(FileDescriptor file, @Nullable String name) {
        return withNested(file.getMessageTypes())
                .filter(message -> name == null
                        || message.getFullName().equals(name)
                        || message.getFullName().equals(file.getPackage() + "." + name))
                .findFirst()
                .orElseThrow(() ->
                        new SchemaException("the Protobuf schema has no message" + (name == null ? "" : " " + name)));
    }

    public static Stream<Descriptor> withNested(List<Descriptor> messages) {
        return messages.stream()
                .flatMap(message -> Stream.concat(Stream.of(message), withNested(message.getNestedTypes())));
    }

    private static FileDescriptor link(String path, String text, Map<String, FileDescriptor> files) {
        try {
            FileDescriptorProto file = isSerialized(text)
                    ? FileDescriptorProto.parseFrom(Base64.getDecoder().decode(text))
                    : file(ProtoParser.Companion.parse(Location.get(path), text));
            List<FileDescriptor> imports = new ArrayList<>();
            for (String name : file.getDependencyList()) {
                FileDescriptor imported = files.get(name);
                if (imported == null && !name.startsWith("google/") && !name.startsWith("confluent/")) {
                    throw new SchemaException("it imports " + name + ", which is not among its references");
                }
                imports.add(
                        imported != null
                                ? imported
                                : FileDescriptor.buildFrom(
                                        FileDescriptorProto.newBuilder()
                                                .setName(name)
                                                .build(),
                                        new FileDescriptor[0]));
            }
            // The other files that a registry knows mostly define options. A message of theirs is taken as empty.
            boolean lenient = file.getDependencyList().stream().anyMatch(name -> !files.containsKey(name));
            return FileDescriptor.buildFrom(
                    file.toBuilder().setName(path).build(), imports.toArray(FileDescriptor[]::new), lenient);
        } catch (DescriptorValidationException
                | InvalidProtocolBufferException
                | RuntimeException
                | StackOverflowError e) {
            throw new SchemaException("the Protobuf schema is malformed: " + e.getMessage());
        }
    }

    private static FileDescriptorProto file(ProtoFileElement parsed) {
        boolean proto3 = parsed.getSyntax() == Syntax.PROTO_3;
        FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder().setSyntax(proto3 ? "proto3" : "proto2");
        Optional.ofNullable(parsed.getPackageName()).ifPresent(file::setPackage);
        file.addAllDependency(parsed.getImports());
        parsed.getPublicImports()
                .forEach(name ->
                        file.addPublicDependency(file.getDependencyCount()).addDependency(name));
        types(parsed.getTypes(), proto3, file::addMessageType, file::addEnumType);
        return file.build();
    }

    private static void types(
            List<TypeElement> types,
            boolean proto3,
            Consumer<DescriptorProto> messages,
            Consumer<EnumDescriptorProto> enums) {
        for (TypeElement type : types) {
            if (type instanceof MessageElement message) {
                messages.accept(convert(message, proto3));
            } else if (type instanceof EnumElement symbols) {
                EnumDescriptorProto.Builder converted =
                        EnumDescriptorProto.newBuilder().setName(symbols.getName());
                symbols.getConstants()
                        .forEach(symbol -> converted
                                .addValueBuilder()
                                .setName(symbol.getName())
                                .setNumber(symbol.getTag()));
                if (symbols.getOptions().stream()
                        .anyMatch(option -> option.getName().equals("allow_alias"))) {
                    converted.getOptionsBuilder().setAllowAlias(true);
                }
                enums.accept(converted.build());
            }
        }
    }

    private static DescriptorProto convert(MessageElement parsed, boolean proto3) {
        DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(parsed.getName());
        types(parsed.getNestedTypes(), proto3, message::addNestedType, message::addEnumType);
        for (OneOfElement oneof : parsed.getOneOfs()) {
            oneof.getFields().forEach(field -> addField(message, field).setOneofIndex(message.getOneofDeclCount()));
            message.addOneofDeclBuilder().setName(oneof.getName());
        }
        for (FieldElement parsedField : parsed.getFields()) {
            FieldDescriptorProto.Builder field = addField(message, parsedField);
            if (proto3 && parsedField.getLabel() == Field.Label.OPTIONAL) {
                field.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
                message.addOneofDeclBuilder().setName("_" + field.getName());
            }
        }
        return message.build();
    }

    private static FieldDescriptorProto.Builder addField(DescriptorProto.Builder message, FieldElement parsed) {
        String type = parsed.getType();
        Matcher map = MAP.matcher(type);
        if (map.matches()) {
            type = camelCase(parsed.getName()) + "Entry";
            DescriptorProto.Builder entry = message.addNestedTypeBuilder().setName(type);
            entry.getOptionsBuilder().setMapEntry(true);
            addField(entry, "key", 1, map.group(1));
            addField(entry, "value", 2, map.group(2));
        }
        FieldDescriptorProto.Builder field = addField(message, parsed.getName(), parsed.getTag(), type);
        if (map.matches() || parsed.getLabel() == Field.Label.REPEATED) {
            field.setLabel(FieldDescriptorProto.Label.LABEL_REPEATED);
        } else if (parsed.getLabel() == Field.Label.REQUIRED) {
            field.setLabel(FieldDescriptorProto.Label.LABEL_REQUIRED);
        }
        Optional.ofNullable(parsed.getDefaultValue()).ifPresent(field::setDefaultValue);
        for (OptionElement option : parsed.getOptions()) {
            if (option.getName().equals("confluent.field_meta") && option.getValue() instanceof Map<?, ?> meta) {
                field.setOptions(FieldMeta.options(meta.get("params")));
            }
        }
        return field;
    }

    private static FieldDescriptorProto.Builder addField(
            DescriptorProto.Builder message, String name, int number, String type) {
        FieldDescriptorProto.Builder field = message.addFieldBuilder()
                .setName(name)
                .setNumber(number)
                .setLabel(FieldDescriptorProto.Label.LABEL_OPTIONAL);
        return SCALAR.matcher(type).matches()
                ? field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)))
                : field.setTypeName(type);
    }

    /** {@code long_rides} gives {@code LongRides}. */
    static String camelCase(String name) {
        return Pattern.compile("(?:^|_)+(.?)")
                .matcher(name)
                .replaceAll(start -> Matcher.quoteReplacement(start.group(1).toUpperCase(Locale.ROOT)));
    }
}
