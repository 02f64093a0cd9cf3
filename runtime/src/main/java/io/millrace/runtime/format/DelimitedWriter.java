package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Writes one line of CSV with no terminator. It quotes what ksqlDB quotes or, if minimal, what a reader needs. */
final class DelimitedWriter implements PayloadWriter {
    private final List<Column> columns;
    private final int[] sources;
    private final byte[] delimiter;
    private final boolean minimal;
    private final ByteWriter field = new ByteWriter();

    DelimitedWriter(List<Column> columns, int[] sources, byte[] delimiter, boolean minimal) {
        this.minimal = minimal;
        this.columns = columns;
        this.sources = sources.clone();
        this.delimiter = delimiter;
    }

    @Override
    public boolean write(Row row, ByteWriter out) {
        for (int column = 0; column < sources.length; column++) {
            if (column > 0) {
                out.write(delimiter);
            }
            if (!row.isNull(sources[column])) {
                print(columns.get(column), row, sources[column]);
                if (needsQuotes(field.array(), field.length(), column == 0)) {
                    writeQuoted(field.array(), field.length(), out);
                } else {
                    out.write(field);
                }
            }
        }
        return true;
    }

    private void print(Column column, Row row, int source) {
        field.clear();
        Kind kind = column.type().kind();
        switch (kind) {
            case INTEGER, BIGINT, DATE, TIME, TIMESTAMP -> ScalarPrinter.integer(row.getLong(source), field);
            case BOOLEAN -> ScalarPrinter.ascii(row.getLong(source) != 0 ? "true" : "false", field);
            case DOUBLE -> ScalarPrinter.floating(row.getDouble(source), field);
            case DECIMAL -> ScalarPrinter.ascii(((BigDecimal) row.getObject(source)).toPlainString(), field);
            case BYTES -> ScalarPrinter.base64((ByteBuffer) row.getObject(source), field);
            case STRING -> {
                Text text = row.getText(source);
                field.write(text.bytes(), text.offset(), text.length());
            }
            case NULL, ARRAY, MAP, STRUCT ->
                throw new FormatException("the DELIMITED format cannot hold " + kind).inField(column.name());
        }
    }

    private boolean needsQuotes(byte[] bytes, int length, boolean first) {
        if (length == 0) {
            return first || minimal;
        }
        if (minimal ? first && Utf8.skipByteOrderMark(bytes, 0, length) > 0 : hasOddEnds(bytes, length, first)) {
            return true;
        }
        for (int at = 0; at < length; at++) {
            byte next = bytes[at];
            if (next == '"' || next == '\n' || next == '\r') {
                return true;
            }
            int to = Math.min(at + delimiter.length, length);
            if (next == delimiter[0] && Arrays.equals(bytes, at, to, delimiter, 0, delimiter.length)) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasOddEnds(byte[] bytes, int length, boolean first) {
        return (bytes[0] & 0xFF) <= '#'
                || (bytes[length - 1] & 0xFF) <= ' '
                || (first && !(bytes[0] > 0 && Character.isLetterOrDigit(bytes[0])));
    }

    private static void writeQuoted(byte[] bytes, int length, ByteWriter out) {
        out.writeByte('"');
        for (int at = 0; at < length; at++) {
            out.writeByte(bytes[at]);
            if (bytes[at] == '"') {
                out.writeByte('"');
            }
        }
        out.writeByte('"');
    }
}
