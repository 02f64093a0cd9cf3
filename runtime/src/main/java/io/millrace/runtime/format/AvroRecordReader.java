package io.millrace.runtime.format;

import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Reads an Avro record into columns. A union of several types reads as a record of which one field is set. */
final class AvroRecordReader {
    private final Shape shape;
    private final AvroValueReader[] readers;
    /** The targets that a datum may leave unset. */
    private final int[] absent;

    private final int[] wanted;

    AvroRecordReader(Shape shape, List<Column> columns, int[] targets) {
        this.shape = shape;
        int[] matched = shape.match(columns);
        readers = new AvroValueReader[matched.length];
        Arrays.setAll(
                readers,
                part -> matched[part] == Shape.NO_COLUMN
                        ? new AvroValueReader(shape.part(part), null, Formats.UNWANTED)
                        : new AvroValueReader(
                                shape.part(part), columns.get(matched[part]).type(), targets[matched[part]]));
        wanted = Arrays.stream(targets).filter(target -> target >= 0).toArray();
        BitSet unset = new BitSet();
        unset.set(0, targets.length);
        Arrays.stream(matched).filter(column -> column != Shape.NO_COLUMN).forEach(unset::clear);
        absent = unset.stream()
                .map(column -> targets[column])
                .filter(target -> target >= 0)
                .toArray();
    }

    void setNull(Row row) {
        for (int target : wanted) {
            row.setNull(target);
        }
    }

    void read(BinaryInput in, Row row) {
        if (shape.kind() == Shape.Kind.UNION) {
            readBranch(AvroValueReader.index(in, readers.length), in, row);
            return;
        }
        for (int target : absent) {
            row.setNull(target);
        }
        int part = 0;
        try {
            for (; part < readers.length; part++) {
                readers[part].read(in, row);
            }
        } catch (FormatException e) {
            throw e.inField(shape.parts().get(part).name());
        }
    }

    void readBranch(int branch, BinaryInput in, Row row) {
        setNull(row);
        readers[branch].read(in, row);
    }
}
