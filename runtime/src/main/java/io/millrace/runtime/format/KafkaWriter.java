package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.nio.ByteBuffer;

/** Writes one column as Kafka's own serializers do. */
final class KafkaWriter implements PayloadWriter {
    private final Kind kind;
    private final int source;

    KafkaWriter(Column column, int source) {
        this.kind = column.type().kind();
        this.source = source;
    }

    @Override
    public boolean write(Row row, ByteWriter out) {
        if (row.isNull(source)) {
            return false;
        }
        switch (kind) {
            case INTEGER -> out.writeInt((int) row.getLong(source));
            case BIGINT, DOUBLE -> out.writeLong(row.getLong(source));
            case STRING -> {
                Text text = row.getText(source);
                out.write(text.bytes(), text.offset(), text.length());
            }
            case BYTES -> out.write((ByteBuffer) row.getObject(source));
            default -> throw new FormatException("the KAFKA format cannot hold " + kind);
        }
        return true;
    }
}
