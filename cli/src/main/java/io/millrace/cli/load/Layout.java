package io.millrace.cli.load;

import io.millrace.cli.load.LoadOptions.Format;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a delimited file is laid out, as its beginning shows.
 *
 * @param titleRows the rows before the header that are not empty
 * @param padded whether a space follows each separator
 */
record Layout(char separator, int titleRows, boolean padded) {
    private static final int ROWS_SEEN = 100;
    private static final Pattern SEPARATOR_LINE = Pattern.compile("\"?sep=(.)\"?\\R");

    /**
     * @param named how many of the header's cells name a column
     * @param regular how many rows have the usual width
     */
    private record Guess(Layout layout, long named, long regular, int width) {}

    /** The separator and the row that name the most columns; failing that, those that give the most even table. */
    static Layout of(String beginning, LoadOptions options, Predicate<String> namesColumn) {
        Matcher declared = SEPARATOR_LINE.matcher(beginning);
        String separators = options.separator() != null
                ? options.separator().toString()
                : options.format() == Format.TSV ? "\t" : declared.lookingAt() ? declared.group(1) : "\t;|,";
        return separators
                .chars()
                .mapToObj(separator -> guess(beginning, (char) separator, namesColumn))
                .max(Comparator.comparingLong(Guess::named)
                        .thenComparing(guess -> guess.width() > 1)
                        .thenComparingLong(Guess::regular)
                        .thenComparingInt(Guess::width)
                        .thenComparing(guess -> guess.layout().separator() == '\t'))
                .orElseThrow()
                .layout();
    }

    private static Guess guess(String beginning, char separator, Predicate<String> namesColumn) {
        List<List<String>> rows = rows(beginning, separator);
        Map<Integer, Long> widths = rows.stream().collect(Collectors.groupingBy(List::size, Collectors.counting()));
        int width = widths.keySet().stream()
                .max(Comparator.<Integer, Long>comparing(size -> widths.getOrDefault(size, 0L))
                        .thenComparing(size -> size))
                .orElse(0);
        int header = -1;
        long named = 0;
        for (int row = 0; row < rows.size(); row++) {
            long count = rows.get(row).stream().filter(namesColumn).distinct().count();
            if (count > named) {
                header = row;
                named = count;
            }
        }
        if (header < 0) {
            header = IntStream.range(0, rows.size())
                    .filter(row -> isFull(rows.get(row), width))
                    .findFirst()
                    .orElse(0);
        }
        List<String> names = rows.isEmpty() ? List.of() : rows.get(header);
        boolean padded = names.size() > 1
                && !names.get(0).startsWith(" ")
                && names.stream().skip(1).allMatch(name -> name.startsWith(" "));
        // A mark that only the rows below the header hold is no separator.
        boolean split = names.size() > 1 && (header == 0 || named > 0 || rows.size() - header > 1);
        return new Guess(
                new Layout(separator, header, padded), named, widths.getOrDefault(width, 0L), split ? width : 1);
    }

    /**
     * A title is one or two cells in a wide row. A header may lack a name, as over a data frame's index, and a
     * spreadsheet may have notes to the right of it.
     */
    private static boolean isFull(List<String> row, int width) {
        long filled = row.stream().filter(cell -> !cell.isBlank()).count();
        boolean indexed = row.get(0).isBlank() && filled == width - 1;
        boolean annotated =
                filled > Math.max(2, width / 2) && row.stream().limit(filled).noneMatch(String::isBlank);
        return Math.abs(row.size() - width) <= (width > 3 ? 1 : 0)
                && (filled >= (width > 3 ? width - 1 : width) || indexed || annotated)
                && !SEPARATOR_LINE.matcher(row.get(0) + "\n").matches();
    }

    private static List<List<String>> rows(String beginning, char separator) {
        List<List<String>> rows = new ArrayList<>();
        try {
            DelimitedRows reader = new DelimitedRows(new StringReader(beginning), new Layout(separator, 0, false));
            for (List<String> row = reader.nextCells();
                    !row.isEmpty() && rows.size() < ROWS_SEEN;
                    row = reader.nextCells()) {
                rows.add(row);
            }
            return rows;
        } catch (IOException e) { // The wrong separator, or the beginning ends inside quotes.
            return rows;
        }
    }
}
