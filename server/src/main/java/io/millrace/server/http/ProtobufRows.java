package io.millrace.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Writes result rows as Protobuf messages, each in an envelope of JSON. */
final class ProtobufRows {
    private final String schema;
    private final PayloadWriter writer;
    private final ByteWriter message = new ByteWriter();

    ProtobufRows(List<Column> columns) {
        try {
            FormatSpec format = FormatSpec.protobuf(columns);
            schema = Objects.requireNonNull(format.schema()).schema().text();
            writer = Formats.writer(
                    format, columns, IntStream.range(0, columns.size()).toArray());
        } catch (SchemaException e) {
            throw SqlException.of(ErrorCode.INVALID_FORMAT)
                    .because("the result cannot be sent as Protobuf: %s", e.getMessage());
        }
    }

    String schema() {
        return schema;
    }

    /** Apart from writing, so that a row which cannot be encoded leaves the reply whole. */
    void encode(Row row) {
        try {
            writer.write(row, message.clear());
        } catch (FormatException e) {
            throw SqlException.of(ErrorCode.QUERY_FAILED)
                    .because("a row cannot be sent as Protobuf: %s", e.getMessage());
        }
    }

    void writeEncoded(boolean tombstone, JsonGenerator out) throws IOException {
        out.writeRaw("{\"row\":{\"protobufBytes\":");
        out.writeBinary(message.array(), 0, message.length());
        out.writeRaw(tombstone ? ",\"tombstone\":true}}" : "}}");
    }
}
