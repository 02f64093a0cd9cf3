package io.millrace.runtime.task;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.runtime.row.ByteWriter;

/**
 * How a table's topic spells a key of one column that is NULL, as a group's can be. A compacted topic takes no record
 * without a key, so it is no bytes; or in the KAFKA format, where those are the empty string, the byte FF.
 */
public final class NullKey {
    private static final byte KAFKA_MARK = (byte) 0xFF;

    private final boolean marked;

    public NullKey(FormatSpec format) {
        this.marked = format.name().equals("KAFKA");
    }

    void write(ByteWriter key) {
        if (marked) {
            key.writeByte(KAFKA_MARK);
        }
    }

    public boolean is(byte[] key, int at, int length) {
        return marked ? length == 1 && key[at] == KAFKA_MARK : length == 0;
    }
}
