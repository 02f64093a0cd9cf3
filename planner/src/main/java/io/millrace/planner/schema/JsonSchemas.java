package io.millrace.planner.schema;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.ArrayType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.MapType;
import io.millrace.planner.type.SqlType.StructType;
import java.util.List;
import java.util.Locale;

/** Writes the JSON Schema that ksqlDB would give a type. */
public final class JsonSchemas {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private JsonSchemas() {}

    /** {@code wrapped} says that the type is a struct of all the columns. */
    public static SchemaText of(SqlType type, boolean wrapped) {
        return new SchemaText(
                Language.JSON, (wrapped ? type(type) : nullable(JSON.objectNode(), type)).toString(), List.of());
    }

    private static ObjectNode nullable(ObjectNode schema, SqlType type) {
        schema.putArray("oneOf").add(object("null")).add(type(type));
        return schema;
    }

    private static ObjectNode type(SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN, STRING, NULL -> object(type.kind().name().toLowerCase(Locale.ROOT));
            case INTEGER -> object("integer").put("connect.type", "int32");
            case BIGINT -> object("integer").put("connect.type", "int64");
            case DOUBLE -> object("number").put("connect.type", "float64");
            case BYTES -> object("string").put("connect.type", "bytes");
            case DATE -> logical("integer", "Date", "int32");
            case TIME -> logical("integer", "Time", "int32");
            case TIMESTAMP -> logical("integer", "Timestamp", "int64");
            case DECIMAL -> AvroSchemas.withParameters(logical("number", "Decimal", "bytes"), (DecimalType) type);
            case ARRAY -> object("array").set("items", nullable(JSON.objectNode(), ((ArrayType) type).element()));
            case MAP ->
                object("array")
                        .put("connect.type", "map")
                        .set("items", struct(ProtoShapes.entry((MapType) type).fields()));
            case STRUCT -> struct(((StructType) type).fields());
        };
    }

    private static ObjectNode struct(List<Column> fields) {
        ObjectNode schema = object("object");
        ObjectNode properties = schema.putObject("properties");
        for (Column field : fields) {
            int index = properties.size();
            nullable(properties.putObject(field.name()).put("connect.index", index), field.type());
        }
        return schema;
    }

    private static ObjectNode logical(String type, String connectName, String connectType) {
        return object(type)
                .put("title", AvroShapes.CONNECT_TYPES + connectName)
                .put("connect.version", 1)
                .put("connect.type", connectType);
    }

    private static ObjectNode object(String type) {
        return JSON.objectNode().put("type", type);
    }
}
