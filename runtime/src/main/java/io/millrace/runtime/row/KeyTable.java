package io.millrace.runtime.row;

import java.util.Arrays;

/** Numbers distinct byte strings from 0 in the order they first come. Open addressing; no object per key. */
public final class KeyTable {
    private static final int SMALL = 16;

    /** The key's hash in the upper half and its number plus one in the lower; 0 where free. At most half full. */
    private long[] slots = new long[2 * SMALL];
    /** Key i lies in {@code keys} from {@code starts[i]} to {@code starts[i + 1]}. */
    private int[] starts = new int[SMALL + 1];

    private ByteWriter keys = new ByteWriter();
    private int size;

    public int size() {
        return size;
    }

    /** The key's number, or -1. */
    public int find(ByteWriter key) {
        return (int) slots[probe(key, Bytes.hash(key.array(), 0, key.length()))] - 1;
    }

    /** The key's number, which is the former {@link #size()} if the key is new. */
    public int intern(ByteWriter key) {
        int hash = Bytes.hash(key.array(), 0, key.length());
        int slot = probe(key, hash);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        keys.write(key);
        starts[++size] = keys.length();
        slots[slot] = (long) hash << 32 | size;
        if (2 * size == slots.length) {
            grow();
        }
        return size - 1;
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
        if (size < SMALL) {
            Arrays.fill(slots, 0);
            keys.clear();
        } else {
            slots = new long[2 * SMALL];
            starts = new int[SMALL + 1];
            keys = new ByteWriter();
        }
        size = 0;
    }

    /** The slot that holds the key, or else the free one where it belongs. */
    private int probe(ByteWriter key, int hash) {
        int mask = slots.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            long entry = slots[slot];
            if (entry == 0 || ((int) (entry >>> 32) == hash && holds((int) entry - 1, key))) {
                return slot;
            }
        }
    }

    private boolean holds(int number, ByteWriter key) {
        return Arrays.equals(keys.array(), starts[number], starts[number + 1], key.array(), 0, key.length());
    }

    private void grow() {
        long[] larger = new long[2 * slots.length];
        int mask = larger.length - 1;
        for (long entry : slots) {
            if (entry != 0) {
                int slot = (int) (entry >>> 32) & mask;
                while (larger[slot] != 0) {
                    slot = (slot + 1) & mask;
                }
                larger[slot] = entry;
            }
        }
        slots = larger;
        starts = Arrays.copyOf(starts, larger.length / 2 + 1);
    }
}
