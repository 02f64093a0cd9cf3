package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.Arrays;

/**
 * Describes keys that begin with some fixed bytes and then some columns. Those with the same values in these columns,
 * such as a join's rows with one join key, form a cluster.
 */
public final class Clustering {
    private final byte[] lane;
    private final RowCodec columns;
    private final Row row;
    private final ByteReader in = new ByteReader();
    private final ByteWriter prefix = new ByteWriter();

    /** {@code columns} reads rows of this width. */
    public Clustering(ByteWriter lane, RowCodec columns, int width) {
        this.lane = lane.toArray();
        this.columns = columns;
        this.row = new Row(width);
    }

    boolean covers(ByteWriter key) {
        return key.length() >= lane.length && Arrays.equals(lane, 0, lane.length, key.array(), 0, lane.length);
    }

    /** What all keys of this one's cluster begin with, valid until the next call. */
    ByteWriter prefixOf(byte[] key, int length) {
        columns.read(in.reset(key, lane.length, length - lane.length), row);
        return prefix.clear().write(key, 0, in.position());
    }
}
