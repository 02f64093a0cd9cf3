package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One side of a record, read and written as lists of boxed values through one reader and one writer. */
final class Side {
    static final FormatSpec JSON = new FormatSpec("JSON", true, Map.of());
    static final FormatSpec BARE_JSON = new FormatSpec("JSON", false, Map.of());
    static final FormatSpec KAFKA = new FormatSpec("KAFKA", false, Map.of());

    private final List<Column> columns;
    private final PayloadReader reader;
    private final PayloadReader checker;
    private final PayloadWriter writer;
    private final Row row;

    Side(FormatSpec format, List<Column> columns) {
        this.columns = columns;
        int[] positions = IntStream.range(0, columns.size()).toArray();
        reader = Formats.reader(format, columns, positions);
        checker = Formats.reader(
                format,
                columns,
                Arrays.stream(positions).map(position -> Formats.UNWANTED).toArray());
        writer = Formats.writer(format, columns, positions);
        row = new Row(columns.size());
    }

    /** With columns named A, B, C and so on. */
    static Side of(FormatSpec format, SqlType... types) {
        return new Side(
                format,
                IntStream.range(0, types.length)
                        .mapToObj(position -> new Column(Character.toString('A' + position), types[position]))
                        .toList());
    }

    static FormatSpec delimited(String delimiter) {
        return new FormatSpec("DELIMITED", false, Map.of("delimiter", delimiter));
    }

    List<Object> read(String payload) {
        return read(payload.getBytes(UTF_8));
    }

    /**
     * Also shows that the outcome is the same with no column wanted, and with the payload between bytes that would
     * change it if they were read.
     */
    List<Object> read(byte[] payload) {
        Object alone = outcome(reader, payload, 0, payload.length);
        for (byte filler : "1\"}".getBytes(UTF_8)) {
            byte[] surrounded = new byte[payload.length + 32];
            Arrays.fill(surrounded, filler);
            System.arraycopy(payload, 0, surrounded, 11, payload.length);
            expectSame(alone, outcome(reader, surrounded, 11, payload.length), "other bytes around it");
        }
        expectSame(alone, outcome(checker, payload, 0, payload.length), "no column wanted");
        reader.read(payload, 0, payload.length, row);
        return values();
    }

    private static void expectSame(Object expected, Object actual, String condition) {
        if (!expected.equals(actual)) {
            throw new AssertionError("alone: " + expected + "; with " + condition + ": " + actual);
        }
    }

    private Object outcome(PayloadReader chosen, byte[] bytes, int offset, int length) {
        try {
            chosen.read(bytes, offset, length, row);
            return values();
        } catch (FormatException unreadable) {
            return unreadable.getMessage();
        }
    }

    private List<Object> values() {
        return IntStream.range(0, columns.size())
                .mapToObj(column -> row.get(column, columns.get(column).type()))
                .toList();
    }

    /** Null for a null payload. */
    byte[] write(List<?> values) {
        for (int column = 0; column < columns.size(); column++) {
            row.set(column, columns.get(column).type(), values.get(column));
        }
        return rewrite();
    }

    /** Writes the row as it was last read. */
    byte[] rewrite() {
        ByteWriter out = new ByteWriter();
        return writer.write(row, out) ? out.toArray() : null;
    }

    String text(Object... values) {
        return new String(write(Arrays.asList(values)), UTF_8);
    }
}
