package io.millrace.runtime.read;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;

/**
 * A holder's reply to a {@link PageRequest}.
 *
 * <pre>
 * rows      00 | lease | bookmark | row count | the rows, as {@link RowCodec} values
 * refusal   01 | a bookmark of the partitions that it cannot read
 * failure   02 | error code | message
 * </pre>
 *
 * @param lease names the snapshot that the holder keeps for the next page; 0 for none
 */
record Page(long lease, Bookmark left, int count, ByteReader rows) {
    private static final int ROWS = 0;
    private static final int REFUSAL = 1;
    private static final int FAILURE = 2;

    static byte[] ofRows(long lease, Bookmark left, int count, ByteWriter rows) {
        ByteWriter out = new ByteWriter().writeByte(ROWS).writeLong(lease);
        left.write(out);
        return out.writeUnsigned(count).write(rows).toArray();
    }

    static byte[] ofRefusal(List<Integer> partitions) {
        ByteWriter out = new ByteWriter().writeByte(REFUSAL);
        new Bookmark(partitions, Bookmark.START).write(out);
        return out.toArray();
    }

    static byte[] ofFailure(SqlException failure) {
        return new ByteWriter()
                .writeByte(FAILURE)
                .writeString(failure.code().name())
                .writeString(failure.getMessage())
                .toArray();
    }

    /** A failure is thrown as the holder's own {@link SqlException}. */
    static Page decode(byte[] reply) throws LocalRead.Refused {
        ByteReader in = new ByteReader().reset(reply);
        return switch (in.readByte()) {
            case ROWS -> new Page(in.readLong(), Bookmark.read(in), in.readCount(), in);
            case REFUSAL -> throw new LocalRead.Refused(Bookmark.read(in).partitions());
            default -> throw SqlException.of(ErrorCode.valueOf(in.readString())).because("%s", in.readString());
        };
    }
}
