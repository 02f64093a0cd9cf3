package io.millrace.runtime.format;

import io.millrace.runtime.row.Row;

/** Decodes the key or the value of a record into chosen columns of a row. Used by one thread at a time. */
public interface PayloadReader {
    /**
     * Sets every chosen column, to NULL if the payload lacks it, and touches no other. The row may come to share the
     * array, which must not change afterwards. A value that stands for a delete stamps the row as a tombstone.
     *
     * @throws FormatException if the payload is unreadable
     */
    void read(byte[] bytes, int offset, int length, Row row);

    /** As {@link #read}, for a record with a header that cites its schema. Only a registry's formats heed it. */
    default void readCited(byte[] header, byte[] bytes, int offset, int length, Row row) {
        read(bytes, offset, length, row);
    }
}
