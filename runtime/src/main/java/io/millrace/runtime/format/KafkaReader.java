package io.millrace.runtime.format;

import io.millrace.planner.type.SqlType.Column;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Reads one column as Kafka's own serializers write it. */
final class KafkaReader implements PayloadReader {
    private static final int ANY_LENGTH = -1;

    private final Column column;
    private final Kind kind;
    private final int target;
    private final int width;

    KafkaReader(Column column, int target) {
        this.column = column;
        this.target = target;
        kind = column.type().kind();
        width = switch (kind) {
            case INTEGER -> Integer.BYTES;
            case BIGINT, DOUBLE -> Long.BYTES;
            case STRING, BYTES -> ANY_LENGTH;
            default -> throw new IllegalArgumentException("the KAFKA format cannot hold " + column);
        };
    }

    @Override
    public void read(byte[] bytes, int offset, int length, Row row) {
        if (width != ANY_LENGTH && length != width) {
            throw new FormatException("expected the " + width + " bytes of " + kind + " but found " + length)
                    .inField(column.name());
        }
        if (target < 0) {
            return;
        }
        switch (kind) {
            case INTEGER -> row.setLong(target, Bytes.getInt(bytes, offset));
            case BIGINT -> row.setLong(target, Bytes.getLong(bytes, offset));
            case DOUBLE -> row.setDouble(target, Double.longBitsToDouble(Bytes.getLong(bytes, offset)));
            case STRING -> row.setObject(target, Utf8.text(bytes, offset, offset + length));
            default -> row.setObject(target, ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)));
        }
    }
}
