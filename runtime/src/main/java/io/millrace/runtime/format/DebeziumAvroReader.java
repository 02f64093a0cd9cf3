package io.millrace.runtime.format;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.DebeziumShapes;
import io.millrace.planner.schema.SchemaException;
import io.millrace.planner.schema.Shape;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.List;

/** Reads the values of Debezium's change events that were written with one Avro schema. */
final class DebeziumAvroReader implements PayloadReader {
    private final BinaryInput in = new BinaryInput();
    private final int[] targets;
    private final Shape envelope;
    private final AvroRecordReader after;
    private final AvroValueReader[] others;
    private final int afterAt;
    private final Row op = new Row(1);

    private DebeziumAvroReader(Shape envelope, List<Column> columns, int[] targets) {
        this.targets = targets;
        this.envelope = envelope;
        this.after = new AvroRecordReader(DebeziumShapes.rowOf(envelope), columns, targets);
        List<String> names = envelope.parts().stream().map(Shape.Part::name).toList();
        this.afterAt = names.indexOf(DebeziumShapes.AFTER);
        int opAt = names.indexOf(ChangeEvents.OP);
        this.others = new AvroValueReader[Math.max(afterAt, opAt) + 1];
        Arrays.setAll(
                others,
                part -> part == opAt
                        ? new AvroValueReader(envelope.part(part), SqlType.STRING, 0)
                        : new AvroValueReader(envelope.part(part), null, Formats.UNWANTED));
    }

    /** For keys or for values, as the format says. */
    static PayloadReader of(FormatSpec format, Shape written, List<Column> columns, int[] targets) {
        Shape shape = DebeziumShapes.annotated(written);
        if (shape.kind() != Shape.Kind.RECORD) {
            throw new SchemaException("it is not a record");
        }
        return format.hasEnvelope()
                ? new DebeziumAvroReader(shape, columns, targets)
                : new AvroReader(shape, columns, targets, true);
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        in.reset(bytes, offset, length);
        op.setNull(0);
        boolean hasRow = false;
        for (int part = 0; part < others.length; part++) {
            if (part != afterAt) {
                others[part].read(in, op);
                continue;
            }
            Shape field = envelope.part(part);
            hasRow = field.kind() == Shape.Kind.RECORD
                    || field.part(AvroValueReader.index(in, field.parts().size()))
                                    .kind()
                            != Shape.Kind.NULL;
            if (hasRow) {
                after.read(in, row);
            }
        }
        ChangeEvents.apply(op.isNull(0) ? null : op.getText(0), hasRow, targets, row);
    }
}
