package io.millrace.runtime.read;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.util.List;

/**
 * What is left of a read. Entries are read in the order of their keys, which is the same in every copy, so any holder
 * can go on from here without repeating or missing one.
 *
 * @param after the last key that was read in the first partition; empty if none was
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Bookmark(List<Integer> partitions, byte[] after) {
    static final byte[] START = {};

    boolean isDone() {
        return partitions.isEmpty();
    }

    void write(ByteWriter out) {
        out.writeUnsigned(partitions.size());
        partitions.forEach(out::writeUnsigned);
        out.writeSized(after);
    }

    static Bookmark read(ByteReader in) {
        return new Bookmark(in.readList(in::readCount), in.readSized());
    }
}
