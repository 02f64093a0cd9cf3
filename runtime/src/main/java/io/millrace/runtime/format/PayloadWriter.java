package io.millrace.runtime.format;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;

/** Encodes chosen columns of a row as the key or the value of a record. Used by one thread at a time. */
public interface PayloadWriter {
    /**
     * Appends the payload.
     *
     * @return false, having written nothing, if the payload is null
     * @throws FormatException if the format cannot hold a value
     */
    boolean write(Row row, ByteWriter out);
}
