package io.millrace.runtime.expr;

import io.millrace.planner.expr.Conversions.Conversion;
import io.millrace.planner.type.SqlType;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Kafka Connect's structs, which are what ksqlDB's functions take and return. */
final class ConnectValues {
    static final Class<?> STRUCT = Struct.class;

    private ConnectValues() {}

    static Conversion toConnect(SqlType.StructType type, JavaValues values) {
        Schema schema = schema(type);
        List<Conversion> fields = type.fields().stream()
                .map(field -> values.toJava(leaf(field.type()), field.type()))
                .toList();
        return value -> {
            Struct struct = new Struct(schema);
            for (Field field : schema.fields()) {
                struct.put(
                        field,
                        fields.get(field.index())
                                .applyNullable(((io.millrace.extension.Struct) value).get(field.index())));
            }
            return struct;
        };
    }

    static Conversion fromConnect(SqlType.StructType type, JavaValues values) {
        List<String> names = type.names();
        List<Conversion> fields = type.fields().stream()
                .map(field -> values.toSql(STRUCT, field.type()))
                .toList();
        return value -> {
            @Nullable Object[] converted = new Object[names.size()];
            Arrays.setAll(converted, at -> fields.get(at).applyNullable(((Struct) value).get(names.get(at))));
            return new io.millrace.extension.Struct(names, converted);
        };
    }

    /** The class of what is left when all arrays and maps are opened. */
    private static Class<?> leaf(SqlType type) {
        return switch (type.kind()) {
            case ARRAY -> leaf(((SqlType.ArrayType) type).element());
            case MAP -> leaf(((SqlType.MapType) type).value());
            case DATE -> java.sql.Date.class;
            case TIME -> java.sql.Time.class;
            case TIMESTAMP -> java.sql.Timestamp.class;
            case STRUCT -> STRUCT;
            default -> Object.class;
        };
    }

    private static Schema schema(SqlType type) {
        SchemaBuilder builder = switch (type.kind()) {
            case BOOLEAN -> SchemaBuilder.bool();
            case INTEGER -> SchemaBuilder.int32();
            case BIGINT -> SchemaBuilder.int64();
            case DOUBLE -> SchemaBuilder.float64();
            case NULL, STRING -> SchemaBuilder.string();
            case BYTES -> SchemaBuilder.bytes();
            case DECIMAL -> Decimal.builder(((SqlType.DecimalType) type).scale());
            case DATE -> org.apache.kafka.connect.data.Date.builder();
            case TIME -> org.apache.kafka.connect.data.Time.builder();
            case TIMESTAMP -> org.apache.kafka.connect.data.Timestamp.builder();
            case ARRAY -> SchemaBuilder.array(schema(((SqlType.ArrayType) type).element()));
            case MAP ->
                SchemaBuilder.map(schema(((SqlType.MapType) type).key()), schema(((SqlType.MapType) type).value()));
            case STRUCT -> SchemaBuilder.struct();
        };
        if (type instanceof SqlType.StructType struct) {
            struct.fields().forEach(field -> builder.field(field.name(), schema(field.type())));
        }
        return builder.optional().build();
    }
}
