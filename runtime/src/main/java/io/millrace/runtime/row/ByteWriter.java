package io.millrace.runtime.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing byte array that is written at its end and reused. Fixed-width numbers are big-endian. */
public final class ByteWriter {
    private static final int FIRST_BYTES = 64;
    /** Every task has several writers, and no budget counts them. */
    private static final int MOST_KEPT_BYTES = 128 << 10;

    private byte[] bytes;
    private int length;

    public ByteWriter() {
        bytes = new byte[FIRST_BYTES];
    }

    /** Valid until the next write. */
    public byte[] array() {
        return bytes;
    }

    public int length() {
        return length;
    }

    /** Cuts the content short, or takes in what was written directly after {@link #reserve}. */
    public void setLength(int length) {
        this.length = length;
    }

    /** Also gives back the memory that a rare large value has made it take. */
    public ByteWriter clear() {
        if (bytes.length > MOST_KEPT_BYTES) {
            bytes = new byte[FIRST_BYTES];
        }
        length = 0;
        return this;
    }

    /** Makes room for {@code count} more bytes, and returns the array to write them to from {@link #length()}. */
    public byte[] reserve(int count) {
        if (count > bytes.length - length) {
            int needed = Math.addExact(length, count);
            bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length * 2));
        }
        return bytes;
    }

    public ByteWriter writeByte(int value) {
        reserve(1)[length++] = (byte) value;
        return this;
    }

    public ByteWriter writeInt(int value) {
        Bytes.setInt(reserve(Integer.BYTES), length, value);
        length += Integer.BYTES;
        return this;
    }

    public ByteWriter writeLong(long value) {
        Bytes.setLong(reserve(Long.BYTES), length, value);
        length += Long.BYTES;
        return this;
    }

    /** Seven bits to a byte, lowest first. */
    public ByteWriter writeUnsigned(long value) {
        byte[] into = reserve(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            into[length++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        into[length++] = (byte) rest;
        return this;
    }

    /** Zigzag, so that small negative numbers are short too. */
    public ByteWriter writeSigned(long value) {
        return writeUnsigned(value << 1 ^ value >> 63);
    }

    public ByteWriter write(byte[] source, int offset, int count) {
        System.arraycopy(source, offset, reserve(count), length, count);
        length += count;
        return this;
    }

    public ByteWriter write(byte[] source) {
        return write(source, 0, source.length);
    }

    public ByteWriter write(ByteWriter source) {
        return write(source.bytes, 0, source.length);
    }

    /** Leaves the buffer's position where it is. */
    public ByteWriter write(ByteBuffer source) {
        int count = source.remaining();
        source.get(source.position(), reserve(count), length, count);
        length += count;
        return this;
    }

    /** The length, then the bytes. */
    public ByteWriter writeSized(byte[] source) {
        return writeUnsigned(source.length).write(source);
    }

    public ByteWriter writeString(String string) {
        return writeSized(string.getBytes(UTF_8));
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, length);
    }
}
