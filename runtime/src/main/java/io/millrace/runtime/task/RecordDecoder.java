package io.millrace.runtime.task;

import io.millrace.extension.Struct;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.RecordLayout;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.FramedReader;
import io.millrace.runtime.format.PayloadReader;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.wire.Header;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills the columns that a scan reads from a record. */
final class RecordDecoder {
    private static final List<String> HEADER_FIELDS = List.of("KEY", "VALUE");

    private final @Nullable PayloadReader keyReader;
    private final PayloadReader valueReader;
    private final @Nullable KeyWindow window;
    private final int windowBytes;
    private final WriterSchemas schemas;
    private final List<Scan.Read> reads;
    /** The columns that come from neither payload. */
    private final int[] others;

    private boolean inKey;

    private final @Nullable NullKey nullKey;

    RecordDecoder(Scan scan, WriterSchemas schemas) {
        this.nullKey = scan.traits().table() ? new NullKey(scan.layout().keyFormat()) : null;
        this.schemas = schemas;
        RecordLayout layout = scan.layout();
        this.reads = scan.reads();
        this.keyReader =
                layout.keyColumns().isEmpty() ? null : reader(layout.keyFormat(), layout.keyColumns(), Scan.Part.KEY);
        this.valueReader = reader(layout.valueFormat(), layout.valueColumns(), Scan.Part.VALUE);
        this.window = layout.window();
        this.windowBytes = window == null ? 0 : window.kind() == WindowSpec.Kind.SESSION ? 2 * Long.BYTES : Long.BYTES;
        this.others = IntStream.range(0, reads.size())
                .filter(column -> reads.get(column).part() != Scan.Part.KEY
                        && reads.get(column).part() != Scan.Part.VALUE)
                .toArray();
    }

    private PayloadReader reader(FormatSpec format, List<Column> columns, Scan.Part part) {
        int[] targets = IntStream.range(0, columns.size())
                .map(index -> reads.indexOf(new Scan.Read(part, index, null)))
                .toArray();
        return Formats.reader(format, columns, targets, schemas);
    }

    /** How much of a key is hashed: all but its window bounds. */
    int hashedLength(Incoming record) {
        return record.keyLength() - windowBytes;
    }

    /** Throws {@link FormatException} if the record is unreadable. ROWTIME is left for {@link #readTime}. */
    void read(Incoming record, int partition, Row row) {
        boolean keyless = !record.hasKey()
                || (nullKey != null && nullKey.is(record.bytes(), record.keyAt(), hashedLength(record)));
        if (keyless || !record.hasValue()) {
            row.setAllNull();
        }
        row.stamp(0, !record.hasValue());
        inKey = true;
        if (!keyless && keyReader != null) {
            if (hashedLength(record) < 0) {
                throw new FormatException("its key is too short to hold window bounds");
            }
            try {
                read(
                        keyReader,
                        record.bytes(),
                        record.keyAt(),
                        hashedLength(record),
                        lastHeader(record, FramedReader.KEY_HEADER),
                        row);
            } catch (FormatException e) {
                throw new FormatException("in its key: " + e.getMessage());
            }
        }
        inKey = false;
        if (record.hasValue()) {
            read(
                    valueReader,
                    record.bytes(),
                    record.valueAt(),
                    record.valueLength(),
                    lastHeader(record, FramedReader.VALUE_HEADER),
                    row);
        }
        for (int column : others) {
            Scan.Read read = reads.get(column);
            switch (read.part()) {
                case WINDOW_START, WINDOW_END -> readBound(record, read.part(), row, column);
                case ROWPARTITION -> row.setLong(column, partition);
                case ROWOFFSET -> row.setLong(column, record.offset());
                case HEADERS -> row.setObject(column, allHeaders(record));
                case HEADER -> row.setObject(column, wrap(lastHeader(record, read.header())));
                case KEY, VALUE, ROWTIME -> {}
            }
        }
    }

    private static void read(
            PayloadReader reader, byte[] bytes, int offset, int length, byte @Nullable [] citation, Row row) {
        if (citation == null) {
            reader.read(bytes, offset, length, row);
        } else {
            reader.readCited(citation, bytes, offset, length, row);
        }
    }

    /** After {@link #read} has thrown: whether the key was at fault, and not the value. */
    boolean failedInKey() {
        return inKey;
    }

    /** Copies the row's event time to its ROWTIME column, if it has one. */
    void readTime(Row row) {
        for (int column : others) {
            if (reads.get(column).part() == Scan.Part.ROWTIME) {
                row.setLong(column, row.timeMillis());
            }
        }
    }

    /** A key ends with the start; a session's has the end before that. */
    private void readBound(Incoming record, Scan.Part part, Row row, int column) {
        int end = record.keyAt() + record.keyLength();
        if (!record.hasKey() || window == null || hashedLength(record) < 0) {
            row.setNull(column);
        } else if (part == Scan.Part.WINDOW_START) {
            row.setLong(column, Bytes.getLong(record.bytes(), end - Long.BYTES));
        } else {
            row.setLong(column, Bytes.getLong(record.bytes(), end - windowBytes) + window.sizeMillis());
        }
    }

    private static List<Struct> allHeaders(Incoming record) {
        return record.headers().stream()
                .map(header -> new Struct(HEADER_FIELDS, new Object[] {header.name(), wrap(header.value())}))
                .toList();
    }

    private static byte @Nullable [] lastHeader(Incoming record, @Nullable String name) {
        byte[] value = null;
        List<Header> headers = record.headers();
        for (int index = 0; index < headers.size(); index++) {
            Header header = headers.get(index);
            value = header.name().equals(name) ? header.value() : value;
        }
        return value;
    }

    private static @Nullable ByteBuffer wrap(byte @Nullable [] bytes) {
        return bytes == null ? null : ByteBuffer.wrap(bytes);
    }
}
