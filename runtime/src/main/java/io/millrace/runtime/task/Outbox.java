package io.millrace.runtime.task;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.PackedPairs;
import io.millrace.runtime.wire.Header;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An epoch's records for one topic, in order, with no object for each. */
public final class Outbox extends AbstractList<Outgoing> {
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
        bytes += Header.sizeBytes(itsHeaders) - Header.sizeBytes(headers.set(place, itsHeaders));
    }

    @Override
    public Outgoing get(int place) {
        Objects.checkIndex(place, size());
        return new Outgoing(
                partitions[place], timestamps[place], pairs.key(place), pairs.value(place), headers.get(place));
    }

    /** The keys and values, numbered as the records are. They must not be changed. */
    public PackedPairs pairs() {
        return pairs;
    }

    public int partition(int place) {
        return partitions[place];
    }

    public long timestampMillis(int place) {
        return timestamps[place];
    }

    public List<Header> headers(int place) {
        return headers.get(place);
    }

    /** The records' places, those of each partition together and in their order. */
    public int[] byPartition() {
        int[] starts = new int[Arrays.stream(partitions, 0, size()).max().orElse(0) + 2];
        for (int place = 0; place < size(); place++) {
            starts[partitions[place] + 1]++;
        }
        for (int partition = 1; partition < starts.length; partition++) {
            starts[partition] += starts[partition - 1];
        }
        int[] order = new int[size()];
        for (int place = 0; place < order.length; place++) {
            order[starts[partitions[place]]++] = place;
        }
        return order;
    }

    @Override
    public int size() {
        return pairs.size();
    }

    long heldBytes() {
        return bytes;
    }
}
