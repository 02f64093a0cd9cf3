package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.console.Printable;
import io.millrace.client.Json;
import io.millrace.client.QueryResult.Row;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Aligned columns for a result that may never end. Rows are held back a page at a time and the columns are sized to
 * fit them. If a later page needs more room, the columns grow and the header is repeated. On a terminal, the widest
 * columns wrap so that the table fits, and if that is not enough each value gets a line of its own.
 */
final class TableWriter implements RowWriter {
    private static final int PAGE_ROWS = 1000;
    private static final int NARROWEST_COLUMN = 4;
    private static final int NARROWEST_WRAP = 10;

    /** One huge value should not pad every other row of a file. */
    private static final int WIDEST_PADDING = 200;

    /** Keeps a growing count from repeating the header at every digit. */
    private static final int SPARE_WIDTH = 4;

    private static final String GAP = " | ";

    private final List<Cell> header;
    private final PrintWriter out;
    private final int screenWidth;
    private final Look look;
    private final List<List<Cell>> page = new ArrayList<>();
    private final int[] wanted;
    private int[] widths = {};
    private long expandedRows;

    private record Cell(String text, boolean number) {}

    /** @param screenWidth 0 if there is no limit */
    TableWriter(List<String> columns, PrintWriter out, int screenWidth, Look look) {
        this.header = columns.stream()
                .map(name -> new Cell(Printable.line(name), false))
                .toList();
        this.out = out;
        this.screenWidth = screenWidth;
        this.look = look;
        this.wanted =
                header.stream().mapToInt(cell -> TextWidth.of(cell.text())).toArray();
    }

    @Override
    public void write(Row row) {
        List<Cell> cells = new ArrayList<>();
        for (JsonNode value : row.values()) {
            String absent = row.deleted() ? "<deleted>" : "NULL";
            cells.add(new Cell(value.isNull() ? absent : Printable.line(Json.text(value)), Json.isNumber(value)));
        }
        if (row.deleted() && row.values().stream().noneMatch(JsonNode::isNull)) {
            int last = cells.size() - 1;
            cells.set(last, new Cell(cells.get(last).text() + " <deleted>", false));
        }
        page.add(cells);
        if (page.size() == PAGE_ROWS) {
            flush();
        }
    }

    @Override
    public void flush() {
        if (!page.isEmpty()) {
            writePage(true);
        }
    }

    @Override
    public void finish() {
        writePage(false);
    }

    private void writePage(boolean moreMayCome) {
        boolean first = widths.length == 0;
        int spare = moreMayCome ? SPARE_WIDTH : 0;
        for (List<Cell> cells : page) {
            for (int i = 0; i < wanted.length; i++) {
                int needed = TextWidth.of(cells.get(i).text());
                if (needed + (first ? spare : 0) > wanted[i]) {
                    wanted[i] = needed + spare;
                }
            }
        }
        int[] fitted = fit();
        boolean tooWide = screenWidth > 0 && Arrays.stream(fitted).sum() > room();
        if (look.expanded() == Look.Expanded.ON || (look.expanded() == Look.Expanded.AUTO && tooWide)) {
            page.forEach(this::writeExpanded);
            page.clear();
            return;
        }
        if (!Arrays.equals(fitted, widths)) {
            widths = fitted;
            out.append(first ? "" : "\n");
            writeCells(header);
            out.append(Arrays.stream(widths).mapToObj("-"::repeat).collect(Collectors.joining("-+-", "-", "-\n")));
        }
        page.forEach(this::writeCells);
        page.clear();
    }

    /** Caps all columns at the greatest width with which the table fits. */
    private int[] fit() {
        int cap = look.columnWidth() > 0 ? look.columnWidth() : screenWidth == 0 ? WIDEST_PADDING : screenWidth;
        // With no expanded view to fall back on, narrow columns are better than lines that overflow.
        int narrowest = look.expanded() == Look.Expanded.OFF ? NARROWEST_COLUMN : NARROWEST_WRAP;
        while (screenWidth > 0
                && cap > narrowest
                && Arrays.stream(cappedAt(cap)).sum() > room()) {
            cap--;
        }
        return cappedAt(cap);
    }

    private int room() {
        return screenWidth - GAP.length() * wanted.length + 1;
    }

    private void writeExpanded(List<Cell> cells) {
        int longest = header.stream()
                .mapToInt(cell -> TextWidth.of(cell.text()))
                .max()
                .orElse(0);
        int nameWidth = screenWidth == 0 ? longest : Math.min(longest, Math.max(1, screenWidth / 2));
        int valueWidth = screenWidth == 0 ? Integer.MAX_VALUE : Math.max(1, screenWidth - nameWidth - GAP.length());
        expandedRows++;
        String title = "-[ ROW " + expandedRows + " ]";
        int ruleWidth = nameWidth
                + GAP.length()
                + Math.min(valueWidth, Arrays.stream(wanted).max().orElse(0));
        out.append(title)
                .append("-".repeat(Math.max(0, Math.min(ruleWidth, WIDEST_PADDING) - title.length())))
                .append('\n');
        for (int i = 0; i < cells.size(); i++) {
            String name = TextWidth.cut(header.get(i).text(), nameWidth);
            for (String part : fitted(cells.get(i).text(), valueWidth)) {
                out.append((name + " ".repeat(nameWidth - TextWidth.of(name)) + GAP + part).stripTrailing())
                        .append('\n');
                name = "";
            }
        }
    }

    private List<String> fitted(String text, int width) {
        return look.wraps() ? TextWidth.wrap(text, width) : List.of(TextWidth.cut(text, width));
    }

    private int[] cappedAt(int cap) {
        return Arrays.stream(wanted).map(width -> Math.min(width, cap)).toArray();
    }

    private void writeCells(List<Cell> cells) {
        List<List<String>> parts = new ArrayList<>();
        for (int i = 0; i < widths.length; i++) {
            String text = cells.get(i).text();
            parts.add(screenWidth == 0 && look.columnWidth() == 0 ? List.of(text) : fitted(text, widths[i]));
        }
        int height = parts.stream().mapToInt(List::size).max().orElse(0);
        for (int level = 0; level < height; level++) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                String part = level < parts.get(i).size() ? parts.get(i).get(level) : "";
                String padding = " ".repeat(Math.max(0, widths[i] - TextWidth.of(part)));
                line.append(i == 0 ? " " : GAP).append(cells.get(i).number() ? padding + part : part + padding);
            }
            out.append(line.toString().stripTrailing()).append('\n');
        }
    }
}
