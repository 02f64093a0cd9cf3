package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Printable;
import io.millrace.client.Json;
import io.millrace.client.QueryResult.Row;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;

/** NULL is an empty cell, and the empty string is {@code ""}. Values are exact, except on a terminal. */
final class CsvWriter implements RowWriter {
    private final PrintWriter out;
    private final boolean terminal;

    CsvWriter(List<String> columns, PrintWriter out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
        out.append(columns.stream().map(this::quote).collect(Collectors.joining(",", "", "\n")));
    }

    @Override
    public void write(Row row) {
        out.append(row.values().stream().map(this::cell).collect(Collectors.joining(",", "", "\n")));
    }

    private String cell(JsonNode value) {
        return value.isNull() ? "" : quote(Json.text(value));
    }

    private String quote(String raw) {
        String text = terminal ? Printable.line(raw) : raw;
        boolean plain = !text.isEmpty() && text.chars().noneMatch(c -> c == ',' || c == '"' || c == '\n' || c == '\r');
        return plain ? text : '"' + text.replace("\"", "\"\"") + '"';
    }
}
