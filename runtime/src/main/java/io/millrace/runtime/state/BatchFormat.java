package io.millrace.runtime.state;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Lays changes out as RocksDB's write batch, which is also the format of its log and so never changes. One call into
 * native code for each change would cost more than inserting it does.
 *
 * <pre>
 *   sequence:8 count:4, little-endian, then for each change
 *   put:    1 length:varint key length:varint value
 *   delete: 0 length:varint key
 * </pre>
 */
final class BatchFormat {
    private static final int HEADER_BYTES = 12;

    private BatchFormat() {}

    /** Each key gets the prefix. */
    static byte[] encode(byte[] prefix, List<Change> changes, Change last) {
        int size = HEADER_BYTES + size(prefix, last);
        for (Change change : changes) {
            size = Math.addExact(size, size(prefix, change));
        }
        ByteBuffer out = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(0).putInt(changes.size() + 1);
        for (Change change : changes) {
            write(prefix, change, out);
        }
        write(prefix, last, out);
        return out.array();
    }

    private static int size(byte[] prefix, Change change) {
        byte[] value = change.value();
        return 1 + sized(prefix.length + change.key().length) + (value == null ? 0 : sized(value.length));
    }

    private static int sized(int length) {
        return length + (Integer.SIZE - Integer.numberOfLeadingZeros(length | 1) + 6) / 7;
    }

    private static void write(byte[] prefix, Change change, ByteBuffer out) {
        byte[] value = change.value();
        out.put((byte) (value == null ? 0 : 1));
        writeLength(prefix.length + change.key().length, out).put(prefix).put(change.key());
        if (value != null) {
            writeLength(value.length, out).put(value);
        }
    }

    private static ByteBuffer writeLength(int length, ByteBuffer out) {
        int rest = length;
        for (; rest >= 0x80; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        return out.put((byte) rest);
    }
}
