package io.millrace.planner.schema;

import io.millrace.planner.schema.Shape.Kind;
import io.millrace.planner.schema.Shape.Part;
import io.millrace.planner.type.SqlType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads Avro schemas. */
public final class AvroShapes {
    static final String CONNECT_TYPES = "org.apache.kafka.connect.data.";

    private final IdentityHashMap<Schema, Shape> records = new IdentityHashMap<>();

    private AvroShapes() {}

    /** As lenient as registries have been: data written with a bad name or default is still good. */
    public static Schema parse(SchemaText schema) {
        try {
            Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
            schema.dependencies().values().stream()
                    .map(SchemaText::text)
                    .distinct()
                    .forEach(parser::parse);
            return parser.parse(schema.text());
        } catch (RuntimeException e) {
            throw new SchemaException("the Avro schema is malformed: " + e.getMessage());
        }
    }

    static Shape of(Schema schema) {
        return new AvroShapes().shape(schema);
    }

    private Shape shape(Schema schema) {
        return switch (schema.getType()) {
            case RECORD -> record(schema);
            case UNION ->
                Shape.of(
                        Kind.UNION,
                        "",
                        schema.getTypes().stream()
                                .map(branch -> new Part(branch.getName(), shape(branch)))
                                .toList());
            case MAP -> Shape.map(Shape.of(Kind.STRING), shape(schema.getValueType()));
            case ARRAY -> {
                Shape element = shape(schema.getElementType());
                // A list of entries has the same bytes as a map with such keys would.
                yield isEntry(schema.getElementType()) && element.parts().size() == 2
                        ? Shape.map(element.part(0), element.part(1))
                        : Shape.array(element);
            }
            default -> scalar(schema);
        };
    }

    private static boolean isEntry(Schema schema) {
        return schema.getType() == Schema.Type.RECORD
                && (schema.getFullName().equals("io.confluent.connect.avro.MapEntry")
                        || "MapEntry".equals(schema.getProp("connect.internal.type")));
    }

    private Shape record(Schema schema) {
        Shape record = records.get(schema);
        if (record == null) {
            record = Shape.of(Kind.RECORD, schema.getFullName(), new ArrayList<>());
            records.put(schema, record);
            for (Schema.Field field : schema.getFields()) {
                record.parts().add(new Part(field.name(), shape(field.schema()), 0, () -> encodedDefault(field)));
            }
        }
        return record;
    }

    private static Optional<byte[]> encodedDefault(Schema.Field field) {
        if (!field.hasDefaultValue() && !field.schema().isNullable()) {
            return Optional.empty();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            new GenericDatumWriter<>(field.schema())
                    .write(
                            field.hasDefaultValue() ? new GenericData().getDefaultValue(field) : null,
                            EncoderFactory.get().directBinaryEncoder(bytes, null));
            return Optional.of(bytes.toByteArray());
        } catch (IOException | RuntimeException invalid) {
            return Optional.empty();
        }
    }

    private static Shape scalar(Schema schema) {
        Kind kind = Kind.valueOf(schema.getType().name());
        String connectName = Objects.requireNonNullElse(schema.getProp("connect.name"), "");
        String logicalName = Objects.requireNonNullElse(
                schema.getProp("logicalType"),
                connectName.startsWith(CONNECT_TYPES) ? connectName.substring(CONNECT_TYPES.length()) : "");
        boolean integer = kind == Kind.INT || kind == Kind.LONG;
        SqlType logical = switch (logicalName) {
            case "decimal", "Decimal" ->
                kind == Kind.BYTES || kind == Kind.FIXED
                        ? Shape.decimal(
                                parameter(schema, "precision", "connect.decimal.precision"),
                                parameter(schema, "scale", "scale"))
                        : null;
            case "date", "Date" -> integer ? SqlType.DATE : null;
            case "time-millis", "time-micros", "Time" -> integer ? SqlType.TIME : null;
            case "timestamp-millis",
                    "timestamp-micros",
                    "timestamp-nanos",
                    "Timestamp",
                    "local-timestamp-millis",
                    "local-timestamp-micros",
                    "local-timestamp-nanos" -> integer ? SqlType.TIMESTAMP : null;
            default -> null;
        };
        return new Shape(
                kind,
                kind == Kind.ENUM || kind == Kind.FIXED ? schema.getFullName() : connectName,
                logical,
                logicalName.endsWith("-micros") ? 1_000 : logicalName.endsWith("-nanos") ? 1_000_000 : 1,
                List.of(),
                kind == Kind.ENUM ? schema.getEnumSymbols() : List.of(),
                kind == Kind.FIXED ? schema.getFixedSize() : 0);
    }

    private static @Nullable String parameter(Schema schema, String avroName, String connectName) {
        Object value = schema.getObjectProp(avroName);
        if (value == null && schema.getObjectProp("connect.parameters") instanceof Map<?, ?> parameters) {
            value = parameters.get(connectName);
        }
        return value == null ? null : value.toString();
    }
}
