package io.millrace.runtime.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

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

    /** Differs between runs, so that no fixed set of keys can be made to collide. Never store it. */
    private static final long SEED = System.nanoTime() * 0x9E3779B97F4A7C15L;

    /** For tables in memory. */
    public static int hash(byte[] bytes, int offset, int length) {
        int end = offset + length;
        long hash = SEED + length;
        int at = offset;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            hash = mix(hash ^ getLong(bytes, at));
        }
        long tail = 0;
        for (; at < end; at++) {
            tail = tail << 8 | (bytes[at] & 0xFF);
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
