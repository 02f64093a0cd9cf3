package io.millrace.runtime.state;

import io.millrace.runtime.row.PackedPairs;
import java.util.Arrays;

/**
 * Puts a batch in key order, and leaves out each change that a later one replaces. A file needs that, and RocksDB's skip
 * list then finds each key's place next to the last one's instead of searching through cold memory.
 */
final class KeyOrder {
    private static final int MIN_FOR_RADIX_SORT = 64;

    /** Each goes by the first four bytes in which a run of keys differs. Deeper than this, whole keys are compared. */
    private static final int MOST_LEVELS = 6;

    private static final long REPLACED = -1;

    private final PackedPairs pairs;

    /** Those four bytes in the upper half, their top bit flipped to sort with a sign, and the key's number in the lower. */
    private final long[] entries;

    private final long[] spare;
    private final int[] places = new int[256];

    private KeyOrder(PackedPairs pairs) {
        this.pairs = pairs;
        this.entries = new long[pairs.size()];
        this.spare = new long[pairs.size()];
    }

    /** The numbers of each key's last pair. */
    static int[] of(PackedPairs pairs) {
        KeyOrder sorter = new KeyOrder(pairs);
        long[] entries = sorter.entries;
        for (int number = 0; number < entries.length; number++) {
            entries[number] = number;
        }
        if (entries.length > 1) {
            sorter.sort(0, entries.length, 0, MOST_LEVELS);
        }
        int[] order = new int[entries.length];
        int count = 0;
        for (long entry : entries) {
            if (entry != REPLACED) {
                order[count++] = (int) entry;
            }
        }
        return count == order.length ? order : Arrays.copyOf(order, count);
    }

    /** For a run whose keys agree in their first {@code agreed} bytes. Beyond its end, a key counts as zeros. */
    private void sort(int from, int to, int agreed, int levels) {
        int differAt = firstDifference(from, to, agreed);
        if (differAt == Integer.MAX_VALUE) {
            sortByLength(from, to);
            return;
        }
        if (levels == 0) {
            sortByComparing(from, to);
            return;
        }
        takeBytes(from, to, differAt);
        if (to - from < MIN_FOR_RADIX_SORT) {
            Arrays.sort(entries, from, to);
        } else {
            for (int shift = Integer.SIZE; shift < Long.SIZE; shift += 2 * Byte.SIZE) {
                distribute(entries, spare, from, to, shift);
                distribute(spare, entries, from, to, shift + Byte.SIZE);
            }
        }
        for (int start = from; start < to; ) {
            int end = endOfRun(start, to);
            if (end - start > 1) {
                sort(start, end, differAt + Integer.BYTES, levels - 1);
            }
            start = end;
        }
    }

    /** For keys that are equal but for zeros at the end. */
    private void sortByLength(int from, int to) {
        for (int i = from; i < to; i++) {
            int key = (int) entries[i];
            entries[i] = (long) pairs.keyLength(key) << Integer.SIZE | key;
        }
        Arrays.sort(entries, from, to);
        for (int i = from + 1; i < to; i++) {
            if ((entries[i] ^ entries[i - 1]) >>> Integer.SIZE == 0) {
                entries[i - 1] = REPLACED;
            }
        }
    }

    private void sortByComparing(int from, int to) {
        Integer[] keys = new Integer[to - from];
        Arrays.setAll(keys, i -> (int) entries[from + i]);
        Arrays.sort(keys, pairs::compareKeys); // It is stable, as are all the steps before it.
        for (int i = 0; i < keys.length; i++) {
            entries[from + i] =
                    i + 1 < keys.length && pairs.compareKeys(keys[i], keys[i + 1]) == 0 ? REPLACED : keys[i];
        }
    }

    private int firstDifference(int from, int to, int agreed) {
        int first = (int) entries[from];
        int least = Integer.MAX_VALUE;
        for (int i = from + 1; i < to && least > agreed; i++) {
            int other = (int) entries[i];
            int end = Math.min(least, Math.max(pairs.keyLength(first), pairs.keyLength(other)));
            for (int at = agreed; at < end; at += Integer.BYTES) {
                int difference = pairs.keyInt(first, at) ^ pairs.keyInt(other, at);
                if (difference != 0) {
                    least = Math.min(least, at + Integer.numberOfLeadingZeros(difference) / Byte.SIZE);
                    break;
                }
            }
        }
        return least;
    }

    private void takeBytes(int from, int to, int at) {
        for (int i = from; i < to; i++) {
            int key = (int) entries[i];
            entries[i] = ((long) pairs.keyInt(key, at) << Integer.SIZE | key) ^ Long.MIN_VALUE;
        }
    }

    /** One pass of a radix sort. */
    private void distribute(long[] source, long[] target, int from, int to, int shift) {
        Arrays.fill(places, 0);
        for (int i = from; i < to; i++) {
            places[digit(source[i], shift)]++;
        }
        int place = from;
        for (int digit = 0; digit < places.length; digit++) {
            int count = places[digit];
            places[digit] = place;
            place += count;
        }
        for (int i = from; i < to; i++) {
            target[places[digit(source[i], shift)]++] = source[i];
        }
    }

    private static int digit(long entry, int shift) {
        return (int) ((entry ^ Long.MIN_VALUE) >>> shift) & 0xFF;
    }

    private int endOfRun(int start, int to) {
        int end = start + 1;
        while (end < to && (entries[end] ^ entries[start]) >>> Integer.SIZE == 0) {
            end++;
        }
        return end;
    }
}
