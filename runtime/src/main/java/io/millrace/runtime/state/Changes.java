package io.millrace.runtime.state;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.row.PackedPairs;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Changes to one task's state, in order, with no object for each. */
public final class Changes extends AbstractList<Change> {
    /** A longer value is not copied if it comes in an array of its own. */
    private static final int LONGEST_COPIED = 96;

    /** A change's places in the index and in {@link KeyOrder}. */
    private static final int OVERHEAD_BYTES = 48;

    private final PackedPairs pairs;
    private long contentBytes;
    private int largestBytes;
    private int deletions;

    public Changes() {
        this(0);
    }

    /** With room for so many. */
    Changes(int expected) {
        pairs = new PackedPairs(expected);
    }

    public static Changes of(List<Change> list) {
        Changes changes = new Changes();
        list.forEach(change -> changes.append(change.key(), 0, change.key().length, change.value()));
        return changes;
    }

    /** Copies both. A value whose length is {@link PackedPairs#ABSENT} means a deletion. */
    public void append(byte[] key, int keyAt, int keyLength, byte[] value, int valueAt, int valueLength) {
        int pair = pairs.add(key, keyAt, keyLength);
        if (valueLength != PackedPairs.ABSENT) {
            pairs.setValue(pair, value, valueAt, valueLength);
        }
        count(pair);
    }

    /** May keep the value. */
    void append(byte[] key, int offset, int length, byte @Nullable [] value) {
        int pair = pairs.add(key, offset, length);
        if (value != null && value.length > LONGEST_COPIED) {
            pairs.keepValue(pair, value);
        } else if (value != null) {
            pairs.setValue(pair, value, 0, value.length);
        }
        count(pair);
    }

    private void count(int pair) {
        int bytes = pairs.keyLength(pair) + Math.max(0, pairs.valueLength(pair));
        contentBytes += bytes;
        deletions += pairs.valueLength(pair) == PackedPairs.ABSENT ? 1 : 0;
        largestBytes = Math.max(largestBytes, bytes);
    }

    @Override
    public Change get(int number) {
        return new Change(requireNonNull(pairs.key(Objects.checkIndex(number, size()))), pairs.value(number));
    }

    @Override
    public int size() {
        return pairs.size();
    }

    /** Numbered as the changes are. They must not be changed. */
    public PackedPairs pairs() {
        return pairs;
    }

    int deletions() {
        return deletions;
    }

    /** Of all keys and values. */
    public long contentBytes() {
        return contentBytes;
    }

    /** Of any one key and its value. */
    public int largestBytes() {
        return largestBytes;
    }

    /** The heap that they take while they are being stored. */
    public long footprintBytes() {
        return 2 * contentBytes + (long) size() * OVERHEAD_BYTES;
    }
}
