package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.RowCodec;

/**
 * Names a task's state and checkpoint.
 *
 * @param query the deployment's number; negative for a query that lives and dies with its client
 */
public record TaskId(int query, int stage, int partition) {
    public ByteWriter write(ByteWriter out) {
        return RowCodec.writeLong(query, out).writeUnsigned(stage).writeUnsigned(partition);
    }

    public static TaskId read(ByteReader in) {
        return new TaskId((int) RowCodec.readLong(in), in.readCount(), in.readCount());
    }
}
