package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes on their way to a task's local state, with no object for each. It lays them out as RocksDB's write batch,
 * which is also the format of its log and so never changes. One call into native code for each change would cost more
 * than inserting it does.
 *
 * <pre>
 *   sequence:8 count:4, little-endian, then for each change
 *   put:    1 length:varint key length:varint value
 *   delete: 0 length:varint key
 * </pre>
 */
public final class Batch {
    private static final int HEADER_BYTES = 12;
    private static final int DELETED = -1;

    /** A longer value keeps an array of its own. */
    private static final int LONGEST_INLINE = 96;

    /** A change's places here, and in {@link KeyOrder}. */
    private static final int CHANGE_OVERHEAD_BYTES = 36;

    /** For each change: its key, the length of its value in four bytes, and the value or its place in {@link #apart}. */
    private final ByteWriter bytes = new ByteWriter();

    private final List<byte[]> apart = new ArrayList<>();

    /** Where each key starts and ends. */
    private int[] keyBounds = new int[16];

    private int size;

    /** Of the keys' and values' own bytes, and of the values' lengths as they are encoded. */
    private long contentBytes;

    /** Copies what remains of two buffers on the heap. No value means a deletion. */
    public void add(ByteBuffer key, @Nullable ByteBuffer value) {
        int length = value == null ? DELETED : value.remaining();
        addKey(key.array(), key.arrayOffset() + key.position(), key.remaining(), length);
        if (value != null) {
            int from = value.arrayOffset() + value.position();
            if (length > LONGEST_INLINE) {
                addApart(Arrays.copyOfRange(value.array(), from, from + length));
            } else {
                bytes.write(value.array(), from, length);
            }
        }
    }

    /** May keep the value. */
    void add(byte[] key, byte @Nullable [] value) {
        addKey(key, 0, key.length, value == null ? DELETED : value.length);
        if (value != null && value.length > LONGEST_INLINE) {
            addApart(value);
        } else if (value != null) {
            bytes.write(value);
        }
    }

    private void addKey(byte[] key, int offset, int length, int valueLength) {
        if (2 * size == keyBounds.length) {
            keyBounds = Arrays.copyOf(keyBounds, 2 * keyBounds.length);
        }
        keyBounds[2 * size] = bytes.length();
        keyBounds[2 * size + 1] = bytes.write(key, offset, length).length();
        bytes.writeInt(valueLength);
        contentBytes += length + (valueLength == DELETED ? 0 : lengthBytes(valueLength) + valueLength);
        size++;
    }

    private void addApart(byte[] value) {
        bytes.writeInt(apart.size());
        apart.add(value);
    }

    public boolean isEmpty() {
        return size == 0;
    }

    /** The heap that it takes while it is being written. */
    public long sizeBytes() {
        return 2 * contentBytes + (long) size * CHANGE_OVERHEAD_BYTES;
    }

    /** Roughly in key order. Each key gets the prefix. */
    byte[] encode(byte[] prefix) {
        long total = HEADER_BYTES + contentBytes + (long) size * (1 + prefix.length);
        for (int change = 0; change < size; change++) {
            total += lengthBytes(prefix.length + keyBounds[2 * change + 1] - keyBounds[2 * change]);
        }
        ByteBuffer header = ByteBuffer.allocate(Math.toIntExact(total)).order(ByteOrder.LITTLE_ENDIAN);
        byte[] out = header.putLong(0).putInt(size).array();
        int at = HEADER_BYTES;
        for (int change : KeyOrder.roughly(bytes.array(), keyBounds, size)) {
            at = write(change, prefix, out, at);
        }
        return out;
    }

    /** Returns where it ends, as do the two below. */
    private int write(int change, byte[] prefix, byte[] out, int start) {
        byte[] in = bytes.array();
        int keyEnd = keyBounds[2 * change + 1];
        int keyLength = keyEnd - keyBounds[2 * change];
        int length = Bytes.getInt(in, keyEnd);
        out[start] = (byte) (length == DELETED ? 0 : 1);
        int at = copy(prefix, 0, prefix.length, out, writeLength(prefix.length + keyLength, out, start + 1));
        at = copy(in, keyEnd - keyLength, keyLength, out, at);
        if (length == DELETED) {
            return at;
        }
        int valueAt = keyEnd + Integer.BYTES;
        boolean inline = length <= LONGEST_INLINE;
        byte[] value = inline ? in : apart.get(Bytes.getInt(in, valueAt));
        return copy(value, inline ? valueAt : 0, length, out, writeLength(length, out, at));
    }

    private static int copy(byte[] source, int from, int length, byte[] out, int start) {
        System.arraycopy(source, from, out, start, length);
        return start + length;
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

    private static int lengthBytes(int length) {
        return (Integer.SIZE - Integer.numberOfLeadingZeros(length | 1) + 6) / 7;
    }
}
