package io.millrace.runtime.state;

import java.util.Arrays;
import java.util.List;

/**
 * Puts a batch roughly in key order, so that RocksDB's skip list finds each key's place next to the last one's instead
 * of searching through cold memory. Changes to one key keep their order.
 */
final class KeyOrder {
    private static final int MIN_WORTH_SORTING = 256;

    private KeyOrder() {}

    /** Sorts longs that hold the first bytes in which keys differ, then the position. */
    static List<Change> roughly(List<Change> changes) {
        if (changes.size() < MIN_WORTH_SORTING) {
            return changes;
        }
        byte[] first = changes.get(0).key();
        int common = first.length;
        for (Change change : changes) {
            int differsAt = Arrays.mismatch(first, 0, common, change.key(), 0, Math.min(common, change.key().length));
            common = differsAt < 0 ? common : differsAt;
        }
        long positionMask = Long.highestOneBit(changes.size()) * 2 - 1;
        long[] packed = new long[changes.size()];
        for (int position = 0; position < packed.length; position++) {
            byte[] key = changes.get(position).key();
            long start = 0;
            for (int at = common; at < common + Long.BYTES; at++) {
                start = start << Byte.SIZE | (at < key.length ? key[at] & 0xFF : 0);
            }
            packed[position] = ((start ^ Long.MIN_VALUE) & ~positionMask) | position;
        }
        Arrays.sort(packed);
        return Arrays.stream(packed)
                .mapToObj(entry -> changes.get((int) (entry & positionMask)))
                .toList();
    }
}
