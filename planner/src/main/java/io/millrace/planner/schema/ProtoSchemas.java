package io.millrace.planner.schema;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the .proto text that ksqlDB would give some columns: proto3, with fields numbered from 1. */
public final class ProtoSchemas {
    /** How a scalar field tells NULL from zero. */
    public enum Nulls {
        ZERO,
        OPTIONAL,
        WRAPPER
    }

    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

    private final Nulls nulls;
    private final Set<String> imports = new LinkedHashSet<>();
    private int unnamed;

    private ProtoSchemas(Nulls nulls) {
        this.nulls = nulls;
    }

    public static SchemaText of(List<Column> columns, @Nullable String fullName, Nulls nulls) {
        ProtoSchemas schemas = new ProtoSchemas(nulls);
        String name = fullName == null ? schemas.nextName() : fullName;
        Arrays.stream(name.split("\\.", -1)).forEach(ProtoSchemas::requireName);
        int dot = name.lastIndexOf('.');
        String message = schemas.message(name.substring(dot + 1), columns);
        String text = "syntax = \"proto3\";\n"
                + (dot < 0 ? "" : "package " + name.substring(0, dot) + ";\n")
                + (schemas.imports.isEmpty() ? "" : "\n")
                + schemas.imports.stream()
                        .map(path -> "import \"" + path + ".proto\";\n")
                        .collect(Collectors.joining())
                + "\n" + message;
        return new SchemaText(Language.PROTOBUF, text, List.of());
    }

    private String nextName() {
        return "ConnectDefault" + ++unnamed;
    }

    private String message(String name, List<Column> columns) {
        StringBuilder fields = new StringBuilder();
        StringBuilder nested = new StringBuilder();
        int number = 0;
        for (Column column : columns) {
            SqlType type = column.type() instanceof ArrayType array ? array.element() : column.type();
            boolean listed = column.type() instanceof ArrayType;
            if (listed && (type instanceof ArrayType || type instanceof MapType)) {
                throw new SchemaException(
                        "Protobuf has no arrays of arrays or of maps, which " + column.name() + " is");
            }
            boolean optional = nulls == Nulls.OPTIONAL && !(type instanceof StructType);
            fields.append(listed || type instanceof MapType ? "repeated " : optional ? "optional " : "")
                    .append(type(type, nested))
                    .append(" %s = %d".formatted(requireName(column.name().replace('.', '_')), ++number))
                    .append(type instanceof DecimalType decimal ? FieldMeta.text(decimal) : "")
                    .append(";\n");
        }
        return "message " + name + " {\n" + fields.toString().indent(2)
                + (nested.isEmpty() ? "" : "\n" + nested.toString().indent(2).replaceAll("(?m)^ +$", "")) + "}\n";
    }

    private String type(SqlType type, StringBuilder nested) {
        return switch (type.kind()) {
            case BOOLEAN -> scalar("Bool");
            case INTEGER -> scalar("Int32");
            case BIGINT -> scalar("Int64");
            case DOUBLE -> scalar("Double");
            case STRING -> scalar("String");
            case BYTES -> scalar("Bytes");
            case DATE -> imported("google.type.Date");
            case TIME -> imported("google.type.TimeOfDay");
            case TIMESTAMP -> imported("google.protobuf.Timestamp");
            case DECIMAL -> {
                imports.add("confluent/meta");
                yield imported("confluent.type.Decimal");
            }
            case MAP ->
                nest(nextName() + "Entry", ProtoShapes.entry((MapType) type).fields(), nested);
            case STRUCT -> nest(nextName(), ((StructType) type).fields(), nested);
            case ARRAY, NULL -> throw new SchemaException("Protobuf cannot hold " + type);
        };
    }

    private String scalar(String name) {
        if (nulls != Nulls.WRAPPER) {
            return name.toLowerCase(Locale.ROOT);
        }
        imports.add("google/protobuf/wrappers");
        return "google.protobuf." + name + "Value";
    }

    private String imported(String message) {
        imports.add(message.replace('.', '/').toLowerCase(Locale.ROOT));
        return message;
    }

    private String nest(String name, List<Column> fields, StringBuilder nested) {
        nested.append(message(name, fields));
        return name;
    }

    private static String requireName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new SchemaException("Protobuf does not allow the name '" + name + "'");
        }
        return name;
    }
}
