package io.millrace.planner.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.planner.schema.Shape.Kind;
import io.millrace.planner.schema.Shape.Part;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives Debezium's named types their meaning, in an Avro schema or in the one that Kafka Connect's JSON carries. */
public final class DebeziumShapes {
    /** The field of a change event that has the row as it now is. */
    public static final String AFTER = "after";

    /** A record of a scale and an unscaled value, for a number that the database gives no fixed scale. */
    public static final String VARIABLE_DECIMAL = "io.debezium.data.VariableScaleDecimal";

    public static final List<SqlType.Column> DECIMAL_PARTS =
            List.of(new SqlType.Column("scale", SqlType.INTEGER), new SqlType.Column("value", SqlType.BYTES));

    private static final Pattern TIME = Pattern.compile(
            "(?:io\\.debezium\\.time|org\\.apache\\.kafka\\.connect\\.data)\\.(|Micro|Nano|Zoned|Iso)(Date|Time|Timestamp)");
    private static final int MAX_DEPTH = 50;

    private final boolean forInference;
    private final IdentityHashMap<Shape, Shape> done = new IdentityHashMap<>();

    private DebeziumShapes(boolean forInference) {
        this.forInference = forInference;
    }

    public static Shape annotated(Shape shape) {
        return new DebeziumShapes(false).annotate(shape, 0);
    }

    /** The row of a change event's value. */
    public static Shape rowOf(Shape envelope) {
        return envelope.nonNull().parts().stream()
                .filter(part -> part.name().equals(AFTER))
                .map(part -> part.shape().nonNull())
                .filter(row -> row.kind() == Kind.RECORD)
                .findFirst()
                .orElseThrow(() -> new SchemaException("there is no record 'after', as a change event has"));
    }

    /** Times of any precision are times. A decimal of variable scale is text, since no DECIMAL is sure to hold it. */
    public static List<SqlType.Column> columnsOf(Shape record) {
        if (Inference.typeOf(new DebeziumShapes(true).annotate(record, 0), false)
                        .orElse(null)
                instanceof SqlType.StructType row) {
            return row.fields();
        }
        throw new SchemaException("there is no record with fields");
    }

    private Shape annotate(Shape shape, int depth) {
        if (depth > MAX_DEPTH) {
            throw new SchemaException("it has more than " + MAX_DEPTH + " levels");
        }
        Matcher time = TIME.matcher(shape.name());
        if (time.matches()) {
            long ticks = switch (forInference ? "" : time.group(1)) {
                case "Micro" -> 1_000;
                case "Nano" -> 1_000_000;
                default -> 1;
            };
            SqlType type = switch (time.group(2)) {
                case "Date" -> SqlType.DATE;
                case "Time" -> SqlType.TIME;
                default -> SqlType.TIMESTAMP;
            };
            return new Shape(shape.kind(), shape.name(), type, ticks, List.of(), List.of(), 0);
        }
        if (forInference && shape.name().equals(VARIABLE_DECIMAL)) {
            return Shape.of(Kind.STRING);
        }
        if (shape.parts().isEmpty()) {
            return shape;
        }
        Shape copy = done.get(shape);
        if (copy == null) {
            copy = Shape.of(shape.kind(), shape.name(), new ArrayList<>());
            done.put(shape, copy);
            for (Part part : shape.parts()) {
                copy.parts().add(new Part(part.name(), annotate(part.shape(), depth + 1)));
            }
        }
        return copy;
    }

    /** From the {@code schema} beside a payload. Any value may be null. */
    public static Shape ofConnect(JsonNode schema) {
        return annotated(connect(schema));
    }

    private static Shape connect(JsonNode schema) {
        String name = schema.path("name").asText("");
        Kind kind = switch (schema.path("type").asText()) {
            case "boolean" -> Kind.BOOLEAN;
            case "int8", "int16", "int32" -> Kind.INT;
            case "int64" -> Kind.LONG;
            case "float", "double" -> Kind.DOUBLE;
            case "string" -> Kind.STRING;
            case "bytes" -> Kind.BYTES;
            case "array" -> Kind.ARRAY;
            case "map" -> Kind.MAP;
            case "struct" -> Kind.RECORD;
            default -> throw new SchemaException("it has a type that Kafka Connect does not have");
        };
        if (name.equals(AvroShapes.CONNECT_TYPES + "Decimal")) {
            SqlType decimal =
                    Shape.decimal("1000", schema.at("/parameters/scale").asText("0"));
            return Shape.logical(kind, decimal);
        }
        List<Part> parts = new ArrayList<>();
        schema.path("fields")
                .forEach(field -> parts.add(new Part(field.path("field").asText(), connect(field))));
        return kind == Kind.ARRAY ? Shape.array(connect(schema.path("items"))) : Shape.of(kind, name, parts);
    }
}
