package io.millrace.runtime.task;

import io.millrace.runtime.operator.Header;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.PackedPairs;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An epoch's records for one topic, in order, with no object for each. */
final class Outbox extends AbstractList<Outgoing> {
    /** What a record takes here beyond its bytes, and in the producer once it is sent. */
    private static final int RECORD_OVERHEAD_BYTES = 96;

    private static final byte[] NOTHING = {};

    private final PackedPairs pairs = new PackedPairs();
    private final List<List<Header>> headers = new ArrayList<>();
    private int[] partitions = {};
    private long[] timestamps = {};
    private long bytes;

    void append(
            int partition,
            long timestampMillis,
            @Nullable ByteWriter key,
            @Nullable ByteWriter value,
            List<Header> itsHeaders) {
        int place = pairs.add(key == null ? NOTHING : key.array(), 0, key == null ? PackedPairs.ABSENT : key.length());
        if (place == partitions.length) {
            partitions = Arrays.copyOf(partitions, Math.max(4, 2 * place));
            timestamps = Arrays.copyOf(timestamps, partitions.length);
        }
        partitions[place] = partition;
        headers.add(List.of());
        bytes += RECORD_OVERHEAD_BYTES + (key == null ? 0 : key.length());
        revise(place, timestampMillis, value, itsHeaders);
    }

    /** Its key and partition stay. */
    void revise(int place, long timestampMillis, @Nullable ByteWriter value, List<Header> itsHeaders) {
        timestamps[place] = timestampMillis;
        bytes += pairs.setValue(
                place, value == null ? NOTHING : value.array(), 0, value == null ? PackedPairs.ABSENT : value.length());
        bytes += Outgoing.sizeBytes(itsHeaders) - Outgoing.sizeBytes(headers.set(place, itsHeaders));
    }

    @Override
    public Outgoing get(int place) {
        Objects.checkIndex(place, size());
        return new Outgoing(
                partitions[place], timestamps[place], pairs.key(place), pairs.value(place), headers.get(place));
    }

    @Override
    public int size() {
        return pairs.size();
    }

    long heldBytes() {
        return bytes;
    }
}
