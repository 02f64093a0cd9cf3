package io.millrace.runtime.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** Reads what a {@link ByteWriter} wrote. Reusable. */
public final class ByteReader {
    private byte[] bytes = {};
    private int position;
    private int end;

    public ByteReader reset(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        this.position = offset;
        this.end = offset + length;
        return this;
    }

    public ByteReader reset(byte[] bytes) {
        return reset(bytes, 0, bytes.length);
    }

    public byte[] array() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return end - position;
    }

    /** Passes over {@code count} bytes, and returns where they start. */
    public int skip(int count) {
        int start = Objects.checkFromIndexSize(position, count, end);
        position += count;
        return start;
    }

    /** From 0 to 255. */
    public int readByte() {
        return bytes[position++] & 0xFF;
    }

    public int readInt() {
        return Bytes.getInt(bytes, skip(Integer.BYTES));
    }

    public long readLong() {
        return Bytes.getLong(bytes, skip(Long.BYTES));
    }

    /** Up to eight bytes as the low ones of a number. Without a loop where it can, as the count is hard to predict. */
    public long readLow(int count) {
        int start = skip(count);
        if (start + Long.BYTES <= bytes.length) {
            // In two halves, since Java would take a shift by 64 for none.
            int half = (Long.BYTES - count) * Byte.SIZE / 2;
            return Bytes.getLong(bytes, start) >>> half >>> half;
        }
        long value = 0;
        for (int at = start; at < position; at++) {
            value = value << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return value;
    }

    public long readUnsigned() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public int readCount() {
        return Math.toIntExact(readUnsigned());
    }

    public long readSigned() {
        long zigzag = readUnsigned();
        return zigzag >>> 1 ^ -(zigzag & 1);
    }

    public byte[] readSized() {
        int start = skip(readCount());
        return Arrays.copyOfRange(bytes, start, position);
    }

    /** A count, and then so many elements. */
    public <T> List<T> readList(Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        for (int left = readCount(); left > 0; left--) {
            elements.add(element.get());
        }
        return List.copyOf(elements);
    }

    public String readString() {
        return new String(readSized(), UTF_8);
    }
}
