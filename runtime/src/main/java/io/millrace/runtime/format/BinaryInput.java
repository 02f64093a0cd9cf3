package io.millrace.runtime.format;

import io.millrace.runtime.row.Bytes;

/** A cursor over a payload that nobody vouches for. Reading past its end throws {@link FormatException}. Reusable. */
final class BinaryInput {
    private byte[] bytes = {};
    private int position;
    private int end;
    private long steps;

    BinaryInput reset(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        position = offset;
        end = offset + length;
        steps = 100_000 + 4L * length;
        return this;
    }

    byte[] bytes() {
        return bytes;
    }

    int position() {
        return position;
    }

    int remaining() {
        return end - position;
    }

    /** Counts work that may consume no bytes, such as an array of nulls, so that a few bytes cannot ask for hours. */
    void spend(long count) {
        if (count < 0 || count > steps) {
            throw new FormatException("it claims more items than its size allows");
        }
        steps -= count;
    }

    /** Passes over some bytes, and returns where they start. */
    int skip(long count) {
        if (count < 0 || count > end - position) {
            throw cutShort();
        }
        int start = position;
        position += (int) count;
        return start;
    }

    int readByte() {
        if (position >= end) {
            throw cutShort();
        }
        return bytes[position++];
    }

    /** Seven bits to a byte, lowest first. */
    long readUnsigned() {
        int first = readByte();
        return first >= 0 ? first : readLonger(first & 0x7F);
    }

    private long readLonger(long lowest) {
        long value = lowest;
        for (int shift = 7; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new FormatException("a number has more than 64 bits");
    }

    long readSigned() {
        long zigzag = readUnsigned();
        return zigzag >>> 1 ^ -(zigzag & 1);
    }

    /** Little-endian, as is the next. */
    int readFixed32() {
        return Integer.reverseBytes(Bytes.getInt(bytes, skip(Integer.BYTES)));
    }

    long readFixed64() {
        return Utf8.word(bytes, skip(Long.BYTES));
    }

    private static FormatException cutShort() {
        return new FormatException("it ends in the middle of a value");
    }
}
