package io.millrace.runtime.state;

import io.millrace.runtime.row.PackedPairs;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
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

    /** In key order, and then the last. Each key gets the prefix. */
    static byte[] encode(byte[] prefix, Changes changes, Change last) {
        PackedPairs pairs = changes.pairs();
        PackedPairs closing = Changes.of(List.of(last)).pairs();
        int most = HEADER_BYTES + size(prefix, closing, 0);
        for (int pair = 0; pair < pairs.size(); pair++) {
            most = Math.addExact(most, size(prefix, pairs, pair));
        }
        int[] order = KeyOrder.of(pairs);
        ByteBuffer header = ByteBuffer.allocate(most).order(ByteOrder.LITTLE_ENDIAN);
        byte[] out = header.putLong(0).putInt(order.length + 1).array();
        int at = HEADER_BYTES;
        for (int place = 0; place < order.length; place++) {
            pairs.prefetch(order, place);
            at = write(prefix, pairs, order[place], out, at);
        }
        at = write(prefix, closing, 0, out, at);
        return at == most ? out : Arrays.copyOf(out, at);
    }

    private static int size(byte[] prefix, PackedPairs pairs, int pair) {
        int valueLength = pairs.valueLength(pair);
        return 1
                + sized(prefix.length + pairs.keyLength(pair))
                + (valueLength == PackedPairs.ABSENT ? 0 : sized(valueLength));
    }

    private static int sized(int length) {
        return length + (Integer.SIZE - Integer.numberOfLeadingZeros(length | 1) + 6) / 7;
    }

    /** Returns where it ends, as does the method below. */
    private static int write(byte[] prefix, PackedPairs pairs, int pair, byte[] out, int start) {
        boolean deletes = pairs.valueLength(pair) == PackedPairs.ABSENT;
        out[start] = (byte) (deletes ? 0 : 1);
        int at = writeLength(prefix.length + pairs.keyLength(pair), out, start + 1);
        System.arraycopy(prefix, 0, out, at, prefix.length);
        at = pairs.copyKey(pair, out, at + prefix.length);
        return deletes ? at : pairs.copyValue(pair, out, writeLength(pairs.valueLength(pair), out, at));
    }

    private static int writeLength(int length, byte[] out, int start) {
        int at = start;
        int rest = length;
        for (; rest >= 0x80; rest >>>= 7) {
            out[at++] = (byte) (rest | 0x80);
        }
        out[at] = (byte) rest;
        return at + 1;
    }
}
