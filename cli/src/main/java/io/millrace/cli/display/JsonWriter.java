package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.console.Printable;
import io.millrace.client.Json;
import io.millrace.client.QueryResult.Row;
import java.io.PrintWriter;
import java.util.List;

/** One object per row. A deleted row has the extra field {@code "@deleted":true}. */
record JsonWriter(List<String> columns, PrintWriter out) implements RowWriter {
    @Override
    public void write(Row row) {
        ObjectNode object = Json.object();
        for (int i = 0; i < columns.size(); i++) {
            object.set(columns.get(i), row.values().get(i));
        }
        writeLine(row.deleted() ? object.put("@deleted", true) : object, out);
    }

    /** JSON leaves some control characters raw. They can only be in strings, where an escape means the same. */
    static void writeLine(JsonNode value, PrintWriter out) {
        out.append(Printable.line(value.toString())).append('\n');
    }
}
