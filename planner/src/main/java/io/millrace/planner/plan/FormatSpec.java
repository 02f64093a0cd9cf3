package io.millrace.planner.plan;

import io.millrace.planner.schema.ProtoSchemas;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.type.SqlType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one side of a record, its key or its value, is encoded.
 *
 * @param name the format, such as {@code JSON}
 * @param wrapped false when a lone column is written bare instead of inside an object
 * @param options the format's own settings, such as {@code delimiter}
 * @param schema what records are written with, in a format that has schemas. So writing never waits for a registry
 */
public record FormatSpec(
        String name,
        boolean wrapped,
        Map<String, String> options,
        @Nullable Registered schema) {
    /** The option that names an Avro record or a Protobuf message. */
    public static final String FULL_NAME = "fullSchemaName";

    /** The options of Debezium's formats: whether this is the value, and how JSON without a schema is to be read. */
    public static final String ENVELOPE = "envelope";

    public static final String DECIMALS = "decimals";
    public static final String TIME_UNIT = "timeUnit";

    /** The option under which raw bytes wait for the schema that they may cite, so that PRINT can show them. */
    public static final String PRINTED = "printed";

    public FormatSpec(String name, boolean wrapped, Map<String, String> options) {
        this(name, wrapped, options, null);
    }

    /** Protobuf without a registry, for columns that no stream or table declares. */
    public static FormatSpec protobuf(List<SqlType.Column> columns) {
        SchemaText schema = ProtoSchemas.of(columns, null, ProtoSchemas.Nulls.ZERO);
        return new FormatSpec("PROTOBUF_NOSR", true, Map.of(), new Registered(Registered.NO_ID, schema));
    }

    /** Whether it is one of Debezium's, which Millrace reads and never writes. */
    public boolean isCaptured() {
        return name.startsWith("DEBEZIUM_");
    }

    /** Whether a payload is a change event with a row inside. */
    public boolean hasEnvelope() {
        return options.containsKey(ENVELOPE);
    }

    public FormatSpec withSchema(@Nullable Registered other) {
        return new FormatSpec(name, wrapped, options, other);
    }

    /** Whether its payloads hold the id of a schema, so that equal values can have different bytes. */
    public boolean citesSchemas() {
        return schema != null && !name.equals("PROTOBUF_NOSR");
    }
}
