package io.millrace.runtime.format;

import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the Avro datums that were written with one schema. Bytes after the datum are ignored. */
public final class AvroReader implements PayloadReader {
    private final BinaryInput in = new BinaryInput();
    private final @Nullable AvroRecordReader record;
    private final AvroValueReader value;
    private final Shape shape;
    private final String firstColumn;

    /** The arguments after the schema are those of {@link Formats#reader}. */
    public AvroReader(Shape shape, List<Column> columns, int[] targets, boolean wrapped) {
        this.shape = shape;
        firstColumn = columns.get(0).name();
        record = shape.wraps(columns, wrapped) ? new AvroRecordReader(shape.nonNull(), columns, targets) : null;
        value = new AvroValueReader(shape, columns.get(0).type(), targets[0]);
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        in.reset(bytes, offset, length);
        if (record == null) {
            readBare(bytes, offset, length, row);
        } else if (shape.kind() == Shape.Kind.RECORD) {
            record.read(in, row);
        } else if (shape.nonNull().kind() == Shape.Kind.RECORD) {
            if (shape.part(AvroValueReader.index(in, shape.parts().size())).kind() == Shape.Kind.NULL) {
                record.setNull(row);
            } else {
                record.read(in, row);
            }
        } else if (shape.nonNull().kind() == Shape.Kind.UNION) {
            record.read(in, row);
        } else {
            throw new FormatException("expected a record but the schema has " + shape.nonNull());
        }
    }

    private void readBare(byte[] bytes, int offset, int length, Row row) {
        try {
            if (shape.kind() == Shape.Kind.BYTES) { // On their own, bytes go without a length.
                value.conversion.setBytes(bytes, offset, offset + length, row);
            } else {
                value.read(in, row);
            }
        } catch (FormatException e) {
            throw e.inField(firstColumn);
        }
    }
}
