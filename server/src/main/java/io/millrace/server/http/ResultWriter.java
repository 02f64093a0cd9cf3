package io.millrace.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.Action.RunQuery;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import io.millrace.server.row.JsonText;
import io.millrace.server.row.RowPrinter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The reply to a SELECT. */
final class ResultWriter implements Reply {
    private final ResultFormat format;
    private final RunQuery query;
    private final boolean tablePull;
    private final boolean showsDeletes;
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private final JsonGenerator out = JsonText.generator(buffer);
    private final RowPrinter printer;
    private final String beforeValue;
    private final String afterValue;

    ResultWriter(ResultFormat format, RunQuery query) {
        this.format = format;
        this.query = query;
        tablePull = query.plan().kind() == TransientPlan.Kind.TABLE_PULL;
        showsDeletes =
                format == ResultFormat.ENVELOPED && query.plan().root().traits().table();
        printer = new RowPrinter(Column.types(query.columns()), out);
        // Clients read an enveloped reply by lines, so a row's line is ended at once. That needs a final message to
        // follow the last comma, which a table pull does not have; but its next row never keeps the client waiting.
        beforeValue = switch (format) {
            case DELIMITED -> "";
            case ARRAY -> ",";
            case ENVELOPED -> tablePull ? ",\n" : "";
        };
        afterValue = switch (format) {
            case DELIMITED -> "\n";
            case ARRAY -> "";
            case ENVELOPED -> tablePull ? "" : ",\n";
        };
    }

    @Override
    public void header(String queryId) {
        ObjectNode header = Json.object().put("queryId", queryId);
        List<Column> columns = query.columns();
        if (format == ResultFormat.ENVELOPED) {
            header.put(
                    "schema",
                    IntStream.range(0, columns.size())
                            .mapToObj(column -> columns.get(column)
                                    + (tablePull && query.keyColumns().contains(column) ? " KEY" : ""))
                            .collect(Collectors.joining(", ")));
            write("[", Json.object().set("header", header), afterValue);
        } else {
            columns.forEach(column -> header.withArrayProperty("columnNames").add(column.name()));
            columns.forEach(column ->
                    header.withArrayProperty("columnTypes").add(column.type().toString()));
            write(format == ResultFormat.ARRAY ? "[" : "", header, afterValue);
        }
    }

    @Override
    public void row(Row row) {
        if (row.isTombstone() && !showsDeletes) {
            return;
        }
        try {
            out.writeRaw(beforeValue);
            if (format == ResultFormat.ENVELOPED) {
                out.writeRaw("{\"row\":{\"columns\":");
                printer.print(row);
                out.writeRaw(row.isTombstone() ? ",\"tombstone\":true}}" : "}}");
            } else {
                printer.print(row);
            }
            out.writeRaw(afterValue);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void complete(boolean limitReached) {
        if (format == ResultFormat.ENVELOPED && !tablePull) {
            write("", Json.object().put("finalMessage", limitReached ? "Limit Reached" : "Query Completed"), "]");
        } else if (format != ResultFormat.DELIMITED) {
            flush();
            buffer.write(']');
        }
    }

    @Override
    public void fail(ObjectNode error) {
        write(
                beforeValue,
                format == ResultFormat.ENVELOPED ? Json.object().set("errorMessage", error) : error,
                format == ResultFormat.DELIMITED ? "\n" : "]");
    }

    @Override
    public int size() {
        return buffer.size() + out.getOutputBuffered();
    }

    @Override
    public byte[] take() {
        flush();
        byte[] bytes = buffer.toByteArray();
        buffer.reset();
        return bytes;
    }

    private void write(String before, JsonNode value, String after) {
        try {
            out.writeRaw(before);
            out.writeTree(value);
            out.writeRaw(after);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
