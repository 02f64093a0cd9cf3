package io.millrace.cli.load;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.millrace.cli.client.Json;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CSV or TSV under a header line. Cells stay text, for the server to read by their column's type. */
final class DelimitedRows implements RowReader {
    private final CsvParser parser;
    private List<String> header = List.of();
    private long line = 1;
    private long nextLine = 1;

    DelimitedRows(Reader text, char separator) throws IOException {
        parser = new CsvFactory().createParser(text);
        parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
    }

    @Override
    public @Nullable JsonNode next() throws IOException {
        if (header.isEmpty()) {
            readHeader();
        }
        List<String> cells = nextCells();
        if (cells.isEmpty()) {
            return null;
        }
        if (cells.size() != header.size()) {
            throw new BadInput("the header has " + header.size() + " fields, but this row has " + cells.size());
        }
        ObjectNode row = Json.object();
        for (int i = 0; i < cells.size(); i++) {
            row.put(header.get(i), cells.get(i).isEmpty() ? null : cells.get(i));
        }
        return row;
    }

    @Override
    public long line() {
        return line;
    }

    private void readHeader() throws IOException {
        header = nextCells().stream().map(String::strip).toList();
        Set<String> seen = new HashSet<>();
        for (String name : header) {
            if (!name.isEmpty() && !seen.add(name)) {
                throw new BadInput("the header has the field '" + name + "' twice");
            }
        }
    }

    /** The next row that has anything in it; empty at the end. */
    private List<String> nextCells() throws IOException {
        List<String> cells = new ArrayList<>();
        do {
            cells.clear();
            line = nextLine++;
            if (parser.nextToken() == JsonToken.START_ARRAY) {
                while (parser.nextToken() == JsonToken.VALUE_STRING) {
                    String cell = parser.getText();
                    cells.add(cell);
                    nextLine += lineBreaks(cell);
                }
            }
        } while (!cells.isEmpty() && cells.stream().allMatch(String::isBlank));
        return cells;
    }

    private static int lineBreaks(String cell) {
        int count = 0;
        for (int i = 0; i < cell.length(); i++) {
            char c = cell.charAt(i);
            if (c == '\n' || (c == '\r' && !cell.startsWith("\n", i + 1))) {
                count++;
            }
        }
        return count;
    }
}
