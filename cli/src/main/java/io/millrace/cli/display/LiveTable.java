package io.millrace.cli.display;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Json;
import io.millrace.client.QueryResult;
import io.millrace.client.QueryResult.Row;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;

/**
 * Redraws a changing result in place. It shows the most recently changed rows that fit the screen, in the order of their
 * keys, with those that have just changed in bold. A stream has no keys, so it shows its last rows.
 */
final class LiveTable implements RowWriter {
    private static final int MAX_ROWS = 100_000;

    /** The header, its rule, the status, and the line that the cursor rests on. */
    private static final int FRAME_LINES = 4;

    private static final Look ONE_LINE_EACH = new Look(Look.Expanded.OFF, false, 0);
    private static final String ERASE_LINE = "\033[2K";
    private static final String ERASE_BELOW = "\033[J";

    private final List<String> columns;
    private final List<Integer> key;
    private final PrintWriter screen;
    private final IntSupplier width;
    private final IntSupplier height;

    /** The least recently changed first. */
    private final Map<String, Change> rows = new LinkedHashMap<>();

    private long changes;
    private long changesDrawn;
    private boolean forgotRows;
    private int linesDrawn;
    private int widthDrawn;

    private record Change(Row row, long number) {}

    LiveTable(QueryResult result, PrintWriter screen, IntSupplier width, IntSupplier height) {
        this.columns = result.columns();
        this.key = result.keyColumns();
        this.screen = screen;
        this.width = width;
        this.height = height;
    }

    @Override
    public void write(Row row) {
        changes++;
        String id = key.isEmpty()
                ? Long.toString(changes)
                : key.stream().map(row.values()::get).toList().toString();
        rows.remove(id);
        if (!row.deleted()) {
            rows.put(id, new Change(row, changes));
        }
        if (rows.size() > MAX_ROWS) {
            rows.remove(rows.keySet().iterator().next());
            forgotRows = true;
        }
    }

    @Override
    public void flush() {
        int cells = width.getAsInt();
        if (linesDrawn > 0) {
            // A terminal that has been resized has moved the old lines about.
            screen.append(cells == widthDrawn ? "\r\033[" + linesDrawn + "A" : Display.CLEAR);
        }
        List<String> lines = frame(cells);
        lines.forEach(line -> screen.append(ERASE_LINE).append(line).append('\n'));
        screen.append(ERASE_BELOW).flush();
        linesDrawn = lines.size();
        widthDrawn = cells;
        changesDrawn = changes;
    }

    private List<String> frame(int cells) {
        List<Change> shown = rows.values().stream()
                .skip(Math.max(0, rows.size() - Math.max(1, height.getAsInt() - FRAME_LINES)))
                .sorted(Comparator.comparing(this::keyOf, (a, b) -> Arrays.compare(a, b, LiveTable::compare)))
                .toList();
        StringWriter text = new StringWriter();
        TableWriter table = new TableWriter(columns, new PrintWriter(text), cells, ONE_LINE_EACH);
        shown.forEach(change -> table.write(change.row()));
        table.finish();
        String count = rows.size() + (forgotRows ? " or more" : "") + (rows.size() == 1 ? " row" : " rows");
        text.append("(" + (shown.size() < rows.size() ? "the latest " + shown.size() + " of " : "") + count + ", "
                + changes + " received. Ctrl-C stops.)");
        List<String> lines = new ArrayList<>();
        for (String line : text.toString().lines().toList()) {
            int at = lines.size() - 2;
            boolean fresh = at >= 0 && at < shown.size() && shown.get(at).number() > changesDrawn && changesDrawn > 0;
            lines.add(new AttributedString(
                            TextWidth.cut(line, cells), fresh ? AttributedStyle.BOLD : AttributedStyle.DEFAULT)
                    .toAnsi());
        }
        return lines;
    }

    private JsonNode[] keyOf(Change change) {
        return key.stream().map(change.row().values()::get).toArray(JsonNode[]::new);
    }

    /** Numbers come before the rest, since a numeric column can also hold NULL and "NaN". */
    private static int compare(JsonNode a, JsonNode b) {
        if (Json.isNumber(a) != Json.isNumber(b)) {
            return Json.isNumber(a) ? -1 : 1;
        }
        return Json.isNumber(a)
                ? new BigDecimal(Json.text(a)).compareTo(new BigDecimal(Json.text(b)))
                : Json.text(a).compareTo(Json.text(b));
    }
}
