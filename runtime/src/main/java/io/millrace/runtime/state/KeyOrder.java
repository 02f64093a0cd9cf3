package io.millrace.runtime.state;

import java.util.Arrays;

/**
 * Puts a batch roughly in key order, so that RocksDB's skip list finds each key's place next to the last one's instead
 * of searching through cold memory. Equal keys keep their order.
 */
final class KeyOrder {
    private static final int MIN_WORTH_SORTING = 32;

    /** Each goes by the first four bytes in which a run of keys differs. */
    private static final int MOST_LEVELS = 6;

    private final byte[] bytes;
    private final int[] bounds;

    /** Those four bytes in the upper half, and the key's number in the lower. */
    private final long[] entries;

    private final long[] spare;
    private final int[] places = new int[256];

    private KeyOrder(byte[] bytes, int[] bounds, int count) {
        this.bytes = bytes;
        this.bounds = bounds;
        this.entries = new long[count];
        this.spare = new long[count];
    }

    /** The keys' numbers. Key i lies from {@code bounds[2 * i]} to {@code bounds[2 * i + 1]}. */
    static int[] roughly(byte[] bytes, int[] bounds, int count) {
        int[] order = new int[count];
        Arrays.setAll(order, number -> number);
        if (count >= MIN_WORTH_SORTING) {
            KeyOrder sorter = new KeyOrder(bytes, bounds, count);
            Arrays.setAll(sorter.entries, number -> number);
            sorter.sort(0, count, 0, MOST_LEVELS);
            Arrays.setAll(order, place -> (int) sorter.entries[place]);
        }
        return order;
    }

    /** For a run whose keys agree in their first {@code agreed} bytes. Beyond its end, a key counts as zeros. */
    private void sort(int from, int to, int agreed, int levels) {
        int differAt = firstDifference(from, to, agreed);
        if (differAt == Integer.MAX_VALUE) {
            return;
        }
        takeBytes(from, to, differAt);
        for (int shift = Integer.SIZE; shift < Long.SIZE; shift += 2 * Byte.SIZE) {
            distribute(entries, spare, from, to, shift);
            distribute(spare, entries, from, to, shift + Byte.SIZE);
        }
        for (int start = from; levels > 1 && start < to; ) {
            int end = endOfRun(start, to);
            if (end - start >= MIN_WORTH_SORTING) {
                sort(start, end, differAt + Integer.BYTES, levels - 1);
            }
            start = end;
        }
    }

    private int firstDifference(int from, int to, int agreed) {
        int first = (int) entries[from];
        int least = Integer.MAX_VALUE;
        for (int i = from + 1; i < to && least > agreed; i++) {
            int other = (int) entries[i];
            int end = Math.min(least, Math.max(length(first), length(other)));
            for (int at = agreed; at < end; at++) {
                if (byteOf(first, at) != byteOf(other, at)) {
                    least = at;
                    break;
                }
            }
        }
        return least;
    }

    private void takeBytes(int from, int to, int at) {
        for (int i = from; i < to; i++) {
            int key = (int) entries[i];
            long four =
                    byteOf(key, at) << 24 | byteOf(key, at + 1) << 16 | byteOf(key, at + 2) << 8 | byteOf(key, at + 3);
            entries[i] = four << Integer.SIZE | key;
        }
    }

    /** One pass of a radix sort. */
    private void distribute(long[] source, long[] target, int from, int to, int shift) {
        Arrays.fill(places, 0);
        for (int i = from; i < to; i++) {
            places[(int) (source[i] >>> shift) & 0xFF]++;
        }
        int place = from;
        for (int digit = 0; digit < places.length; digit++) {
            int count = places[digit];
            places[digit] = place;
            place += count;
        }
        for (int i = from; i < to; i++) {
            target[places[(int) (source[i] >>> shift) & 0xFF]++] = source[i];
        }
    }

    private int endOfRun(int start, int to) {
        int end = start + 1;
        while (end < to && (entries[end] ^ entries[start]) >>> Integer.SIZE == 0) {
            end++;
        }
        return end;
    }

    private int length(int key) {
        return bounds[2 * key + 1] - bounds[2 * key];
    }

    private int byteOf(int key, int at) {
        return at < length(key) ? bytes[bounds[2 * key] + at] & 0xFF : 0;
    }
}
