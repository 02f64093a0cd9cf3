package io.millrace.runtime.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.PackedPairs;
import java.nio.ByteBuffer;
import java.util.List;

/** The records of one batch before compression, laid out as {@link BatchReader} shows. Reusable. */
public final class BatchWriter {
    /** With any codec, well below the megabyte that brokers take by default. */
    private static final int TARGET_BYTES = 512 << 10;

    private final ByteWriter out = new ByteWriter();
    private final ByteWriter headerBytes = new ByteWriter();
    private int count;
    private long firstMillis;
    private long latestMillis;

    /** Adds a copy of a pair, with a prefix before any key. False if the batch must be sent and cleared first. */
    public boolean add(long timestampMillis, byte[] keyPrefix, PackedPairs pairs, int pair, List<Header> headers) {
        if (count == 0) {
            firstMillis = timestampMillis;
            latestMillis = timestampMillis;
        }
        int keyLength = pairs.keyLength(pair) == PackedPairs.ABSENT
                ? PackedPairs.ABSENT
                : keyPrefix.length + pairs.keyLength(pair);
        int valueLength = pairs.valueLength(pair);
        int length = 1
                + signedBytes(timestampMillis - firstMillis)
                + signedBytes(count)
                + sizedBytes(keyLength)
                + sizedBytes(valueLength)
                + (headers.isEmpty() ? 1 : layOut(headers));
        if (count > 0 && out.length() + length > TARGET_BYTES) {
            return false;
        }

        byte[] bytes = out.reserve(signedBytes(length) + length);
        int at = putSigned(bytes, out.length(), length);
        bytes[at] = 0;
        at = putSigned(bytes, at + 1, timestampMillis - firstMillis);
        at = putSigned(bytes, putSigned(bytes, at, count), keyLength);
        for (int i = 0; i < keyPrefix.length && keyLength != PackedPairs.ABSENT; i++) {
            bytes[at++] = keyPrefix[i];
        }
        at = pairs.copyValue(pair, bytes, putSigned(bytes, pairs.copyKey(pair, bytes, at), valueLength));
        if (headers.isEmpty()) {
            out.setLength(putSigned(bytes, at, 0));
        } else {
            out.setLength(at);
            out.write(headerBytes);
        }
        latestMillis = Math.max(latestMillis, timestampMillis);
        count++;
        return true;
    }

    private int layOut(List<Header> headers) {
        headerBytes.clear().writeSigned(headers.size());
        for (Header header : headers) {
            byte[] name = header.name().getBytes(UTF_8);
            byte[] value = header.value();
            headerBytes
                    .writeSigned(name.length)
                    .write(name)
                    .writeSigned(value == null ? PackedPairs.ABSENT : value.length);
            if (value != null) {
                headerBytes.write(value);
            }
        }
        return headerBytes.length();
    }

    private static int sizedBytes(int length) {
        return signedBytes(length) + Math.max(0, length);
    }

    private static int signedBytes(long value) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros((value << 1 ^ value >> 63) | 1)) / 7;
    }

    /** Returns where it ends. */
    private static int putSigned(byte[] bytes, int start, long value) {
        int at = start;
        long rest = value << 1 ^ value >> 63;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            bytes[at++] = (byte) (rest | 0x80);
        }
        bytes[at] = (byte) rest;
        return at + 1;
    }

    /** Whether it is worth a request of its own. Small batches wait for the flush, and then share one. */
    boolean isLarge() {
        return out.length() >= TARGET_BYTES / 8;
    }

    public int count() {
        return count;
    }

    /** The timestamp that those of the records are differences from. */
    public long firstMillis() {
        return firstMillis;
    }

    long latestMillis() {
        return latestMillis;
    }

    /** A view, valid until the next change. */
    public ByteBuffer records() {
        return ByteBuffer.wrap(out.array(), 0, out.length());
    }

    public void clear() {
        out.setLength(0);
        count = 0;
    }
}
