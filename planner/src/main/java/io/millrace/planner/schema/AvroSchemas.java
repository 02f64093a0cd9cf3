package io.millrace.planner.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes the Avro schema that ksqlDB would give a type, so that the two can share subjects. */
public final class AvroSchemas {
    public static final String NAMESPACE = "io.confluent.ksql.avro_schemas.";

    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{Nd}_]*");

    private final Set<String> used = new HashSet<>();

    private AvroSchemas() {}

    /** The full name is that of the outermost record. Those within it add the names of their fields. */
    public static SchemaText of(SqlType type, String fullName) {
        Arrays.stream(fullName.split("\\.", -1)).forEach(AvroSchemas::requireName);
        SchemaText drafted = new SchemaText(
                Language.AVRO, new AvroSchemas().type(type, fullName).toString(), List.of());
        return new SchemaText(Language.AVRO, AvroShapes.parse(drafted).toString(), List.of());
    }

    /** The stream LONG_RIDES gives {@code LongRidesKey}. */
    public static String keyName(String source) {
        String name = ProtoFiles.camelCase(source.toLowerCase(Locale.ROOT).replaceAll("\\W", "_"));
        return NAMESPACE + (NAME.matcher(name).matches() ? "" : "_") + name + "Key";
    }

    private JsonNode type(SqlType type, String name) {
        return switch (type.kind()) {
            case BOOLEAN, DOUBLE, STRING, BYTES, NULL ->
                JSON.textNode(type.kind().name().toLowerCase(Locale.ROOT));
            case INTEGER -> JSON.textNode("int");
            case BIGINT -> JSON.textNode("long");
            case DATE -> logical(object("int"), "Date", "date");
            case TIME -> logical(object("int"), "Time", "time-millis");
            case TIMESTAMP -> logical(object("long"), "Timestamp", "timestamp-millis");
            case DECIMAL -> decimal((DecimalType) type);
            case ARRAY -> object("array").set("items", nullable(((ArrayType) type).element(), name));
            case MAP -> map((MapType) type, name);
            case STRUCT -> struct((StructType) type, name);
        };
    }

    private ArrayNode nullable(SqlType type, String name) {
        return JSON.arrayNode().add("null").add(type(type, name));
    }

    private static ObjectNode object(String type) {
        return JSON.objectNode().put("type", type);
    }

    private static ObjectNode logical(ObjectNode schema, String connectName, String logicalType) {
        return schema.put("connect.version", 1)
                .put("connect.name", AvroShapes.CONNECT_TYPES + connectName)
                .put("logicalType", logicalType);
    }

    private static JsonNode decimal(DecimalType type) {
        ObjectNode schema = object("bytes").put("scale", type.scale()).put("precision", type.precision());
        return logical(withParameters(schema, type), "Decimal", "decimal");
    }

    static ObjectNode withParameters(ObjectNode schema, DecimalType type) {
        schema.put("connect.version", 1)
                .putObject("connect.parameters")
                .put("scale", Integer.toString(type.scale()))
                .put("connect.decimal.precision", Integer.toString(type.precision()));
        return schema;
    }

    private JsonNode map(MapType type, String name) {
        ObjectNode entry = record(name);
        ArrayNode fields = entry.putArray("fields");
        addField(fields, "key", type.key(), name + "_MapKey");
        addField(fields, "value", type.value(), name + "_MapValue");
        ObjectNode list = object("array").set("items", entry.put("connect.internal.type", "MapEntry"));
        return list.put("connect.name", entry.path("name").asText());
    }

    private JsonNode struct(StructType type, String name) {
        ObjectNode record = record(name);
        ArrayNode fields = record.putArray("fields");
        for (Column field : type.fields()) {
            String fieldName = requireName(field.name().replace('.', '_'));
            addField(fields, fieldName, field.type(), name + "_" + fieldName);
        }
        return record.put("connect.name", record.path("name").asText());
    }

    /** A field A_B and a field B within A would give their records one name. */
    private ObjectNode record(String name) {
        String unique = name;
        for (int number = 2; !used.add(unique); number++) {
            unique = name + "_" + number;
        }
        return object("record").put("name", unique);
    }

    private void addField(ArrayNode fields, String fieldName, SqlType type, String typeName) {
        fields.addObject().put("name", fieldName).putNull("default").set("type", nullable(type, typeName));
    }

    private static String requireName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new SchemaException("Avro does not allow the name '" + name + "'");
        }
        return name;
    }
}
