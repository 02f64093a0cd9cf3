package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Descriptors.Descriptor;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.ProtoShapes;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.ByteWriter;
import java.util.List;
import java.util.Objects;

/**
 * Makes the readers and writers of keys and values. The planner has checked that the format can hold the columns. Null
 * payloads and window suffixes are the caller's business.
 */
public final class Formats {
    /** In {@code targets}, a declared column that the query does not use. */
    public static final int UNWANTED = -1;

    private Formats() {}

    /**
     * Whether a payload is readable never depends on which columns are wanted.
     *
     * @param columns the columns declared for this side of the record; with none, any payload is readable
     * @param targets for each declared column, the row column that receives it, or {@link #UNWANTED}
     */
    public static PayloadReader reader(FormatSpec format, List<Column> columns, int[] targets, WriterSchemas schemas) {
        if (columns.isEmpty() && !format.hasEnvelope()) {
            return (bytes, offset, length, row) -> {};
        }
        return switch (format.name()) {
            case "JSON" -> new JsonReader(columns, targets, format.wrapped(), false);
            case "AVRO" ->
                new FramedReader(
                        own(format),
                        schemas,
                        schema -> new AvroReader(schema.shape(null), columns, targets, format.wrapped()));
            case "JSON_SR" ->
                new FramedReader(
                        own(format),
                        schemas,
                        schema -> new JsonReader(
                                columns, targets, schema.shape(null).wraps(columns, format.wrapped()), true));
            case "PROTOBUF" ->
                new FramedReader(
                        own(format),
                        schemas,
                        schema -> ProtoReader.indexed(ProtoFiles.parse(schema), columns, targets));
            case "PROTOBUF_NOSR" ->
                new ProtoReader(message(format), new ProtoShapes().of(message(format)), columns, targets);
            case "DEBEZIUM_JSON" -> new DebeziumJsonReader(format, columns, targets);
            case "DEBEZIUM_AVRO" ->
                new FramedReader(
                        own(format),
                        schemas,
                        schema -> DebeziumAvroReader.of(format, schema.shape(null), columns, targets));
            case "KAFKA" -> {
                PayloadReader reader = new KafkaReader(only(columns), targets[0]);
                yield format.options().containsKey(FormatSpec.PRINTED)
                        ? CitedPayloads.awaiting(schemas, reader)
                        : reader;
            }
            case "DELIMITED" -> new DelimitedReader(columns, targets, delimiter(format));
            default -> throw unknown(format);
        };
    }

    /** For payloads that cite no schema but the format's own. */
    public static PayloadReader reader(FormatSpec format, List<Column> columns, int[] targets) {
        return reader(format, columns, targets, WriterSchemas.NONE);
    }

    /**
     * Equal values always give equal bytes, except that a map's entries come in its own order.
     *
     * @param columns the columns declared for this side of the record; with none, the payload is null
     * @param sources for each declared column, the row column that supplies it
     */
    public static PayloadWriter writer(FormatSpec format, List<Column> columns, int[] sources) {
        if (columns.isEmpty()) {
            return (row, out) -> false;
        }
        return switch (format.name()) {
            case "JSON" -> new JsonWriter(columns, sources, format.wrapped());
            case "AVRO" ->
                framed(
                        format,
                        new byte[0],
                        AvroWriter.of(own(format).schema().shape(null), columns, sources, format.wrapped()));
            case "JSON_SR" ->
                framed(
                        format,
                        new byte[0],
                        JsonSchemaWriter.of(own(format).schema().shape(null), columns, sources, format.wrapped()));
            case "PROTOBUF" -> framed(format, ProtoWriter.indexes(message(format)), protobuf(format, columns, sources));
            case "PROTOBUF_NOSR" -> protobuf(format, columns, sources);
            case "KAFKA" -> new KafkaWriter(only(columns), sources[0]);
            case "DELIMITED" ->
                new DelimitedWriter(
                        columns,
                        sources,
                        delimiter(format),
                        "minimal".equals(format.options().get("quoting")));
            default -> throw unknown(format);
        };
    }

    private static PayloadWriter protobuf(FormatSpec format, List<Column> columns, int[] sources) {
        Descriptor message = message(format);
        return ProtoWriter.of(message, new ProtoShapes().of(message), columns, sources);
    }

    /** Puts the prefix that {@link FramedReader} describes before every payload that is not null. */
    private static PayloadWriter framed(FormatSpec format, byte[] indexes, PayloadWriter data) {
        byte[] prefix = new ByteWriter()
                .writeByte(0)
                .writeInt(own(format).id())
                .write(indexes)
                .toArray();
        return (row, out) -> {
            int start = out.length();
            boolean written = data.write(row, out.write(prefix));
            if (!written) {
                out.setLength(start);
            }
            return written;
        };
    }

    private static Registered own(FormatSpec format) {
        return Objects.requireNonNull(format.schema(), "the planner settles the schema");
    }

    private static Descriptor message(FormatSpec format) {
        return ProtoFiles.message(
                ProtoFiles.parse(own(format).schema()), format.options().get(FormatSpec.FULL_NAME));
    }

    private static Column only(List<Column> columns) {
        if (columns.size() != 1) {
            throw new IllegalArgumentException("the KAFKA format holds one column, not " + columns);
        }
        return columns.get(0);
    }

    private static byte[] delimiter(FormatSpec format) {
        return format.options().getOrDefault("delimiter", ",").getBytes(UTF_8);
    }

    private static IllegalArgumentException unknown(FormatSpec format) {
        return new IllegalArgumentException("no format named " + format.name() + " holds columns");
    }
}
