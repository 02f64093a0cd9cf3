package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.List;

/**
 * Reads the first line of CSV (RFC 4180), by position. A field counts as quoted only if the quotes enclose all of it,
 * so {@code "Mini" kettle} is read as it stands.
 */
final class DelimitedReader implements PayloadReader {
    private static final int NOT_QUOTED = -1;

    private final List<Column> columns;
    private final int[] targets;
    private final byte[] delimiter;
    private final ScalarParser[] parsers;
    private final ByteWriter unquoted = new ByteWriter();

    DelimitedReader(List<Column> columns, int[] targets, byte[] delimiter) {
        this.columns = columns;
        this.targets = targets.clone();
        this.delimiter = delimiter;
        parsers = new ScalarParser[columns.size()];
        Arrays.setAll(parsers, column -> new ScalarParser(columns.get(column).type(), targets[column]));
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        int end = offset + length;
        int at = Utf8.skipByteOrderMark(bytes, offset, end);
        for (int column = 0; column < targets.length; column++) {
            if (column > 0) {
                if (!isDelimiter(bytes, at, end)) {
                    throw new FormatException("expected " + targets.length + " fields but found " + column);
                }
                at += delimiter.length;
            }
            try {
                at = readField(column, bytes, at, end, row);
            } catch (FormatException fault) {
                throw fault.inField(columns.get(column).name());
            }
        }
        if (isDelimiter(bytes, at, end)) {
            throw new FormatException("expected " + targets.length + " fields but found more");
        }
    }

    /** Returns where the field ends. */
    private int readField(int column, byte[] bytes, int from, int end, Row row) {
        int closing = from < end && bytes[from] == '"' ? unquote(bytes, from, end) : NOT_QUOTED;
        if (closing != NOT_QUOTED) {
            if (unquoted.length() == closing - from - 1) {
                set(column, bytes, from + 1, closing, true, row);
            } else {
                set(column, unquoted.toArray(), 0, unquoted.length(), true, row);
            }
            return closing + 1;
        }
        int to = from;
        while (!endsField(bytes, to, end)) {
            to++;
        }
        set(column, bytes, from, to, false, row);
        return to;
    }

    /** Fills {@link #unquoted}, and returns the index of the closing quote. */
    private int unquote(byte[] bytes, int opening, int end) {
        unquoted.clear();
        for (int at = opening + 1; at < end; at++) {
            if (bytes[at] == '"') {
                if (at + 1 == end || bytes[at + 1] != '"') {
                    return endsField(bytes, at + 1, end) ? at : NOT_QUOTED;
                }
                at++;
            }
            unquoted.writeByte(bytes[at]);
        }
        // Tab-separated text is often written with no quoting at all. Elsewhere this is a line cut short.
        if (delimiter[0] == '\t') {
            return NOT_QUOTED;
        }
        throw new FormatException("the closing quote is missing");
    }

    private boolean endsField(byte[] bytes, int at, int end) {
        return at == end || bytes[at] == '\n' || bytes[at] == '\r' || isDelimiter(bytes, at, end);
    }

    private boolean isDelimiter(byte[] bytes, int at, int end) {
        return end - at >= delimiter.length
                && bytes[at] == delimiter[0]
                && Arrays.equals(bytes, at, at + delimiter.length, delimiter, 0, delimiter.length);
    }

    private void set(int column, byte[] bytes, int from, int to, boolean quoted, Row row) {
        Kind kind = columns.get(column).type().kind();
        int target = targets[column];
        if (from == to && !(quoted && (kind == Kind.STRING || kind == Kind.BYTES))) {
            if (target >= 0) {
                row.setNull(target);
            }
        } else if (kind != Kind.STRING && kind != Kind.BOOLEAN) {
            parsers[column].parse(bytes, from, to, row);
        } else if (target >= 0 && kind == Kind.STRING) {
            row.setObject(target, Utf8.text(bytes, from, to));
        } else if (target >= 0) {
            row.setLong(target, isTrue(bytes, from, to) ? 1 : 0);
        }
    }

    private static boolean isTrue(byte[] bytes, int from, int to) {
        return to - from == 4
                && (bytes[from] | 0x20) == 't'
                && (bytes[from + 1] | 0x20) == 'r'
                && (bytes[from + 2] | 0x20) == 'u'
                && (bytes[from + 3] | 0x20) == 'e';
    }
}
