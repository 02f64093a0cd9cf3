package io.millrace.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.server.row.JsonText;
import io.millrace.server.row.RowPrinter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes the reply to one query into a buffer. Used by one thread at a time. */
public abstract class Reply {
    private final Gathered buffer = new Gathered();
    final JsonGenerator out = JsonText.generator(buffer);

    protected abstract void header(String queryId);

    protected abstract void row(Row row) throws IOException;

    void complete(boolean limitReached) {}

    void fail(ObjectNode error) {}

    /** Nothing has been sent for a second. */
    void idle() {}

    final void write(String before, @Nullable JsonNode value, String after) {
        try {
            out.writeRaw(before);
            if (value != null) {
                out.writeTree(value);
            }
            out.writeRaw(after);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For a reply that has no JSON. */
    protected final void write(ByteWriter bytes) {
        buffer.write(bytes.array(), 0, bytes.length());
    }

    final void write(String text) {
        write(text, null, "");
    }

    /** A row in the envelope that says what it is. */
    final void writeEnveloped(Row row, RowPrinter printer) throws IOException {
        out.writeRaw("{\"row\":{\"columns\":");
        printer.print(row);
        out.writeRaw(row.isTombstone() ? ",\"tombstone\":true}}" : "}}");
    }

    static ObjectNode finalMessage(boolean limitReached) {
        return Json.object().put("finalMessage", limitReached ? "Limit Reached" : "Query Completed");
    }

    static ObjectNode describe(String queryId, List<Column> columns) {
        ObjectNode header = Json.object().put("queryId", queryId);
        for (Column column : columns) {
            header.withArrayProperty("columnNames").add(column.name());
            header.withArrayProperty("columnTypes").add(column.type().toString());
        }
        return header;
    }

    final int size() {
        return buffer.size() + out.getOutputBuffered();
    }

    /** Everything written since the last call. After the last, the generator's buffers serve another reply. */
    final byte[] take(boolean last) {
        try {
            if (last) {
                out.close();
            } else {
                out.flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return buffer.take();
    }

    /** Does not keep the room that a burst once took. */
    private static final class Gathered extends ByteArrayOutputStream {
        private static final int KEPT_BYTES = 8 << 10;

        byte[] take() {
            byte[] bytes = toByteArray();
            reset();
            if (buf.length > Math.max(KEPT_BYTES, 4 * bytes.length)) {
                buf = new byte[KEPT_BYTES];
            }
            return bytes;
        }
    }
}
