package io.millrace.runtime.row;

import java.util.Arrays;

/**
 * Numbers distinct byte strings from 0 in the order they first come. Open addressing, with no object per key. A large
 * table's cost is its cache misses, so a short key is found without leaving its slot.
 */
public final class KeyTable {
    private static final int SMALL = 16;
    private static final int MAX_INLINE_BYTES = 7;
    private static final long NOT_INLINE = -1;

    /**
     * Two longs to a slot, at most three quarters of them used. The first has the key's hash in its upper half and its
     * number plus one in the lower, or is 0 where free. The second is what {@link #inline} makes of the key.
     */
    private long[] slots = new long[2 * SMALL];
    /** Key i lies in {@code keys} from {@code starts[i]} to {@code starts[i + 1]}. */
    private int[] starts = new int[SMALL];

    private ByteWriter keys = new ByteWriter();
    private int size;

    public int size() {
        return size;
    }

    /** The key's number, or -1. */
    public int find(ByteWriter key) {
        return (int) slots[probe(key, Bytes.hash(key.array(), 0, key.length()), inline(key))] - 1;
    }

    /** The key's number, which is the former {@link #size()} if the key is new. */
    public int intern(ByteWriter key) {
        int hash = Bytes.hash(key.array(), 0, key.length());
        long inline = inline(key);
        int at = probe(key, hash, inline);
        if (slots[at] != 0) {
            return (int) slots[at] - 1;
        }
        keys.write(key);
        starts[++size] = keys.length();
        slots[at] = (long) hash << 32 | size;
        slots[at + 1] = inline;
        if (size == starts.length / 4 * 3) {
            grow();
        }
        return size - 1;
    }

    /** As {@link Bytes#hash} gives it. */
    public int hashOf(int number) {
        return Bytes.hash(keys.array(), starts[number], starts[number + 1] - starts[number]);
    }

    /**
     * Brings the slots of some hashes into the processor's cache, and gives for each the number of a key that has it, or
     * -1. In so short a loop as the first, the processor waits for many at once.
     */
    public void prefetch(int[] hashes, int count, int[] numbers) {
        int mask = slots.length - 1;
        for (int i = 0; i < count; i++) {
            numbers[i] = (int) slots[(2 * hashes[i]) & mask];
        }
        for (int i = 0; i < count; i++) {
            int at = (2 * hashes[i]) & mask;
            while (numbers[i] != 0 && (int) (slots[at] >>> 32) != hashes[i]) {
                at = (at + 2) & mask;
                numbers[i] = (int) slots[at];
            }
            numbers[i]--;
        }
    }

    /** Appends the key with this number. */
    public ByteWriter copyTo(int number, ByteWriter out) {
        return out.write(keys.array(), starts[number], starts[number + 1] - starts[number]);
    }

    public byte[] toArray(int number) {
        return Arrays.copyOfRange(keys.array(), starts[number], starts[number + 1]);
    }

    public long sizeBytes() {
        return size == 0
                ? 0
                : (long) slots.length * Long.BYTES + (long) starts.length * Integer.BYTES + keys.array().length;
    }

    /** Also gives back the memory of a large table. */
    public void clear() {
        if (starts.length == SMALL) {
            Arrays.fill(slots, 0);
            keys.clear();
        } else {
            slots = new long[2 * SMALL];
            starts = new int[SMALL];
            keys = new ByteWriter();
        }
        size = 0;
    }

    /** A short key's length and bytes in one word. */
    private static long inline(ByteWriter key) {
        int length = key.length();
        if (length > MAX_INLINE_BYTES) {
            return NOT_INLINE;
        }
        // A writer's array is never shorter than a word.
        return (Bytes.getLong(key.array(), 0) & ~(-1L >>> (Byte.SIZE * length))) | length;
    }

    /** Where the slot starts that holds the key, or else the free one where it belongs. */
    private int probe(ByteWriter key, int hash, long inline) {
        int mask = slots.length - 1;
        for (int at = (2 * hash) & mask; ; at = (at + 2) & mask) {
            long entry = slots[at];
            if (entry == 0) {
                return at;
            }
            if ((int) (entry >>> 32) == hash
                    && slots[at + 1] == inline
                    && (inline != NOT_INLINE || holds((int) entry - 1, key))) {
                return at;
            }
        }
    }

    private boolean holds(int number, ByteWriter key) {
        return starts[number + 1] - starts[number] == key.length()
                && Bytes.equal(keys.array(), starts[number], key.array(), 0, key.length());
    }

    private void grow() {
        long[] larger = new long[2 * slots.length];
        int mask = larger.length - 1;
        for (int from = 0; from < slots.length; from += 2) {
            if (slots[from] != 0) {
                int at = (2 * (int) (slots[from] >>> 32)) & mask;
                while (larger[at] != 0) {
                    at = (at + 2) & mask;
                }
                larger[at] = slots[from];
                larger[at + 1] = slots[from + 1];
            }
        }
        slots = larger;
        starts = Arrays.copyOf(starts, larger.length / 2);
    }
}
