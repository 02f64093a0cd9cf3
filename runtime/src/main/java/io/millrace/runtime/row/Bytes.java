package io.millrace.runtime.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Word-at-a-time access to byte arrays. */
public final class Bytes {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private Bytes() {}

    /** Big-endian, as are all below. */
    public static long getLong(byte[] bytes, int offset) {
        return (long) LONG.get(bytes, offset);
    }

    public static void setLong(byte[] bytes, int offset, long value) {
        LONG.set(bytes, offset, value);
    }

    public static int getInt(byte[] bytes, int offset) {
        return (int) INT.get(bytes, offset);
    }

    public static void setInt(byte[] bytes, int offset, int value) {
        INT.set(bytes, offset, value);
    }

    /**
     * As {@link System#arraycopy}, for different arrays. That reads a whole vector even for a few bytes, and so waits for
     * memory beside them.
     */
    public static void copy(byte[] source, int from, byte[] target, int to, int length) {
        if (length > 2 * Long.BYTES) {
            System.arraycopy(source, from, target, to, length);
        } else if (length >= Long.BYTES) {
            setLong(target, to, getLong(source, from));
            setLong(target, to + length - Long.BYTES, getLong(source, from + length - Long.BYTES));
        } else if (length >= Integer.BYTES) {
            setInt(target, to, getInt(source, from));
            setInt(target, to + length - Integer.BYTES, getInt(source, from + length - Integer.BYTES));
        } else if (length > 0) {
            target[to] = source[from];
            target[to + length / 2] = source[from + length / 2];
            target[to + length - 1] = source[from + length - 1];
        }
    }

    /** Whether two runs of one length are equal. Short ones are compared in line, as the library's call costs more. */
    public static boolean equal(byte[] first, int firstAt, byte[] second, int secondAt, int length) {
        if (length < Long.BYTES || length > 3 * Long.BYTES) {
            return Arrays.equals(first, firstAt, firstAt + length, second, secondAt, secondAt + length);
        }
        int last = length - Long.BYTES;
        int middle = Math.min(last, Long.BYTES);
        return ((getLong(first, firstAt) ^ getLong(second, secondAt))
                        | (getLong(first, firstAt + middle) ^ getLong(second, secondAt + middle))
                        | (getLong(first, firstAt + last) ^ getLong(second, secondAt + last)))
                == 0;
    }

    /** Differs between runs, so that no fixed set of keys can be made to collide. Never store it. */
    private static final long SEED = System.nanoTime() * 0x9E3779B97F4A7C15L;

    /** For tables in memory. */
    public static int hash(byte[] bytes, int offset, int length) {
        int end = offset + length;
        long hash = SEED + length;
        int at = offset;
        for (; at + Long.BYTES < end; at += Long.BYTES) {
            hash = mix(hash ^ getLong(bytes, at));
        }
        // The last bytes are read together with some before them, since a loop of so uncertain a length is slow.
        long tail;
        if (length >= Long.BYTES) {
            tail = getLong(bytes, end - Long.BYTES);
        } else if (length >= Integer.BYTES) {
            tail = (long) getInt(bytes, offset) << Integer.SIZE | (getInt(bytes, end - Integer.BYTES) & 0xFFFFFFFFL);
        } else {
            tail = 0;
            for (; at < end; at++) {
                tail = tail << Byte.SIZE | (bytes[at] & 0xFF);
            }
        }
        return (int) mix(hash ^ tail);
    }

    private static long mix(long value) {
        long odd = 0x9E3779B97F4A7C15L;
        return Math.multiplyHigh(value, odd) ^ (value * odd);
    }

    /** The partition that Kafka's Java producer gives to a key with these bytes. */
    public static int murmur2Partition(byte[] key, int offset, int length, int partitions) {
        int multiplier = 0x5bd1e995;
        int hash = 0x9747b28c ^ length;
        int whole = offset + (length & ~3);
        for (int at = offset; at < whole; at += Integer.BYTES) {
            int word = Integer.reverseBytes(getInt(key, at)) * multiplier;
            hash = (hash * multiplier) ^ ((word ^ word >>> 24) * multiplier);
        }
        if ((length & 3) != 0) {
            for (int extra = 0; extra < (length & 3); extra++) {
                hash ^= (key[whole + extra] & 0xFF) << (8 * extra);
            }
            hash *= multiplier;
        }
        hash = (hash ^ hash >>> 13) * multiplier;
        return ((hash ^ hash >>> 15) & Integer.MAX_VALUE) % partitions;
    }
}
