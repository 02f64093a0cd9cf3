package io.millrace.runtime.wire;

import io.millrace.runtime.row.ByteWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records of one partition in order, numbered from 0, with no object for each. Their keys and values lie in one array,
 * which tasks share and nothing changes.
 */
public final class RecordBlock {
    /** The length of a key or a value that is null. */
    public static final int ABSENT = -1;

    private static final int OVERHEAD_BYTES = 160;
    private static final int HEADER_OVERHEAD_BYTES = 96;

    private final byte[] bytes;
    /** For each record its offset, then its timestamp. */
    private final long[] stamps;
    /** For each record where its key starts and its length, then the same for its value. */
    private final int[] places;
    /** It ends with the last record that has any. */
    private final List<List<Header>> headers;

    private final long footprintBytes;

    private RecordBlock(Builder built, byte[] bytes) {
        this.bytes = bytes;
        this.stamps = Arrays.copyOf(built.stamps, 2 * built.size);
        this.places = Arrays.copyOf(built.places, 4 * built.size);
        this.headers = List.copyOf(built.headers);
        this.footprintBytes = OVERHEAD_BYTES
                + built.headerBytes
                + bytes.length
                + (long) stamps.length * Long.BYTES
                + (long) places.length * Integer.BYTES;
    }

    /** A copy of one record. */
    public static RecordBlock of(
            long offset, long timestampMillis, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        ByteWriter bytes = new ByteWriter();
        int valueAt = key == null ? 0 : bytes.write(key).length();
        if (value != null) {
            bytes.write(value);
        }
        Builder builder = new Builder();
        builder.add(
                offset,
                timestampMillis,
                0,
                key == null ? ABSENT : key.length,
                valueAt,
                value == null ? ABSENT : value.length);
        builder.setHeaders(headers);
        return builder.build(bytes.toArray());
    }

    /** At least 1. */
    public int size() {
        return stamps.length / 2;
    }

    public long footprintBytes() {
        return footprintBytes;
    }

    /** The number of the first record at or after an offset, or {@link #size} if there is none. */
    public int firstFrom(long offset) {
        int low = 0;
        int high = size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (offset(middle) < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    public byte[] bytes() {
        return bytes;
    }

    public long offset(int record) {
        return stamps[2 * record];
    }

    public long timestampMillis(int record) {
        return stamps[2 * record + 1];
    }

    public int keyAt(int record) {
        return places[4 * record];
    }

    public int keyLength(int record) {
        return places[4 * record + 1];
    }

    public int valueAt(int record) {
        return places[4 * record + 2];
    }

    public int valueLength(int record) {
        return places[4 * record + 3];
    }

    /** A view, as is the value below. */
    public @Nullable ByteBuffer key(int record) {
        return view(keyAt(record), keyLength(record));
    }

    public @Nullable ByteBuffer value(int record) {
        return view(valueAt(record), valueLength(record));
    }

    private @Nullable ByteBuffer view(int at, int length) {
        return length == ABSENT ? null : ByteBuffer.wrap(bytes, at, length).slice();
    }

    public List<Header> headers(int record) {
        return record < headers.size() ? headers.get(record) : List.of();
    }

    /** Notes where records lie in an array that it is given afterwards. Reusable. */
    static final class Builder {
        private final List<List<Header>> headers = new ArrayList<>();
        private long[] stamps = new long[2];
        private int[] places = new int[4];
        private long headerBytes;
        private int size;

        boolean isEmpty() {
            return size == 0;
        }

        void add(long offset, long timestampMillis, int keyAt, int keyLength, int valueAt, int valueLength) {
            if (2 * size == stamps.length) {
                stamps = Arrays.copyOf(stamps, 4 * stamps.length);
                places = Arrays.copyOf(places, 4 * places.length);
            }
            stamps[2 * size] = offset;
            stamps[2 * size + 1] = timestampMillis;
            places[4 * size] = keyAt;
            places[4 * size + 1] = keyLength;
            places[4 * size + 2] = valueAt;
            places[4 * size + 3] = valueLength;
            size++;
        }

        /** Of the record last added. */
        void setHeaders(List<Header> its) {
            if (its.isEmpty()) {
                return;
            }
            while (headers.size() < size - 1) {
                headers.add(List.of());
            }
            headers.add(its);
            headerBytes += Header.sizeBytes(its) + (long) its.size() * HEADER_OVERHEAD_BYTES;
        }

        RecordBlock build(byte[] bytes) {
            RecordBlock block = new RecordBlock(this, bytes);
            headers.clear();
            headerBytes = 0;
            size = 0;
            return block;
        }
    }
}
