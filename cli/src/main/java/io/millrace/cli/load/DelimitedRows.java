package io.millrace.cli.load;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.millrace.client.Json;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CSV or TSV under a header line. Cells stay text, and an empty one is null. */
final class DelimitedRows implements RowReader {
    private final CsvParser parser;
    private final int titleRows;
    private List<String> header = List.of();
    /** Up to the last field that has a name. */
    private int namedWidth;

    private long line = 1;
    private long nextLine = 1;

    DelimitedRows(Reader text, Layout layout) throws IOException {
        titleRows = layout.titleRows();
        parser = new CsvFactory()
                .configure(CsvParser.Feature.TRIM_SPACES, layout.padded())
                .createParser(text);
        parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(layout.separator()));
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
        if (cells.size() < namedWidth || !allBlank(cells, header.size())) {
            throw new BadInput("the header has " + namedWidth + " fields, but this row has " + cells.size());
        }
        ObjectNode row = Json.object();
        for (int i = 0; i < Math.min(cells.size(), header.size()); i++) {
            String cell = cells.get(i);
            if (!header.get(i).isEmpty()) {
                row.put(header.get(i), cell.isEmpty() ? null : cell);
            } else if (i >= namedWidth && !cell.isBlank()) {
                throw new BadInput("field " + (i + 1) + " has a value, but no name in the header");
            }
        }
        return row;
    }

    @Override
    public long line() {
        return line;
    }

    private void readHeader() throws IOException {
        for (int row = 0; row < titleRows; row++) {
            nextCells();
        }
        header = nextCells().stream().map(Cells::strip).toList();
        namedWidth = header.size();
        while (namedWidth > 0 && header.get(namedWidth - 1).isEmpty()) {
            namedWidth--;
        }
        Set<String> seen = new HashSet<>();
        for (String name : header) {
            if (!name.isEmpty() && !seen.add(name)) {
                throw new BadInput("the header has the field '" + name + "' twice");
            }
        }
    }

    /** The next row that has anything in it; empty at the end. */
    List<String> nextCells() throws IOException {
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
        } while (!cells.isEmpty() && allBlank(cells, 0));
        return cells;
    }

    private static boolean allBlank(List<String> cells, int from) {
        for (int i = from; i < cells.size(); i++) {
            if (!cells.get(i).isBlank()) {
                return false;
            }
        }
        return true;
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
