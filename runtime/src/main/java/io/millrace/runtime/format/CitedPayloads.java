package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Descriptors.Descriptor;
import io.millrace.planner.schema.Inference;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.ProtoFiles;
import io.millrace.planner.schema.ProtoShapes;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.StructType;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Shows as JSON the payloads that cite a schema, where nobody has declared their format or columns. */
public final class CitedPayloads {
    /** A payload as one line of JSON, and the name of its format. */
    public record Shown(String format, String json) {}

    private CitedPayloads() {}

    /** Holds a record back while its schema is being fetched for {@link #show}, but not through an outage. */
    static PayloadReader awaiting(WriterSchemas schemas, PayloadReader reader) {
        return (bytes, offset, length, row) -> {
            try {
                cited(bytes, offset, length, schemas);
            } catch (WriterSchemas.Pending pending) {
                if (pending.problem() == null) {
                    throw pending;
                }
            }
            reader.read(bytes, offset, length, row);
        };
    }

    private static @Nullable SchemaText cited(byte[] bytes, int offset, int length, WriterSchemas schemas) {
        int id = length >= FramedReader.PREFIX_BYTES && bytes[offset] == 0 ? Bytes.getInt(bytes, offset + 1) : 0;
        try {
            return id > 0 ? schemas.get(Integer.toString(id)) : null;
        } catch (FormatException unknown) {
            return null;
        }
    }

    /** Empty unless the payload cites a schema that is at hand, and can be read by it. */
    public static Optional<Shown> show(byte[] payload, WriterSchemas schemas) {
        try {
            return Optional.ofNullable(cited(payload, 0, payload.length, schemas))
                    .map(schema -> show(payload, schema));
        } catch (FormatException | SchemaException | WriterSchemas.Pending other) {
            return Optional.empty();
        }
    }

    private static Shown show(byte[] payload, SchemaText schema) {
        BinaryInput in =
                new BinaryInput().reset(payload, FramedReader.PREFIX_BYTES, payload.length - FramedReader.PREFIX_BYTES);
        if (schema.language() == Language.JSON) {
            return new Shown("JSON_SR", new String(payload, in.position(), in.remaining(), UTF_8));
        }
        Descriptor message = schema.language() == Language.PROTOBUF
                ? ProtoReader.readIndexes(ProtoFiles.parse(schema).getMessageTypes(), in)
                : null;
        Shape shape = message == null ? schema.shape(null) : new ProtoShapes().of(message);
        SqlType type = Inference.typeOf(shape, true).orElse(new StructType(List.of()));
        boolean wrapped = message != null;
        List<Column> columns = wrapped ? ((StructType) type).fields() : List.of(new Column("", type));
        int[] positions = IntStream.range(0, columns.size()).toArray();
        Row row = new Row(columns.size());
        (message == null
                        ? new AvroReader(shape, columns, positions, false)
                        : new ProtoReader(message, shape, columns, positions))
                .read(payload, in.position(), in.remaining(), row);
        ByteWriter json = new ByteWriter();
        boolean written = new JsonWriter(columns, positions, wrapped).write(row, json);
        return new Shown(
                schema.language().name(),
                columns.isEmpty() ? "{}" : written ? new String(json.toArray(), UTF_8) : "null");
    }
}
