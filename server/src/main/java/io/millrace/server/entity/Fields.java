package io.millrace.server.entity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.type.SqlType;
import java.util.Collection;
import java.util.List;

/** Columns and types in ksqlDB's shapes, and the small pieces that all entities are built from. */
public final class Fields {
    private Fields() {}

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    public static ArrayNode texts(Collection<String> values) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        values.forEach(array::add);
        return array;
    }

    public static ArrayNode of(List<SourceColumn> columns) {
        ArrayNode fields = JsonNodeFactory.instance.arrayNode();
        for (SourceColumn column : columns) {
            ObjectNode field = fields.addObject().put("name", column.name()).set("schema", schema(column.type()));
            if (column.role() != SourceColumn.Role.VALUE) {
                field.put("type", column.isHeader() ? "HEADER" : "KEY");
            }
            if (column.header() != null) {
                field.put("headerKey", column.header());
            }
        }
        return fields;
    }

    static ObjectNode schema(SqlType type) {
        ObjectNode schema =
                object().put("type", type.kind().name()).putNull("fields").putNull("memberSchema");
        if (type instanceof SqlType.StructType struct) {
            schema.set(
                    "fields",
                    of(struct.fields().stream().map(SourceColumn::value).toList()));
        } else if (type instanceof SqlType.ArrayType array) {
            schema.set("memberSchema", schema(array.element()));
        } else if (type instanceof SqlType.MapType map) {
            schema.set("memberSchema", schema(map.value()));
        } else if (type instanceof SqlType.DecimalType decimal) {
            schema.putObject("parameters").put("precision", decimal.precision()).put("scale", decimal.scale());
        }
        return schema;
    }
}
