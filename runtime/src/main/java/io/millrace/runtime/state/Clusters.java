package io.millrace.runtime.state;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Lists the cached entries of some clusters in key order, so that a scan within one needs no iterator from RocksDB, which
 * costs microseconds even if it finds nothing. A list has all of its cluster's keys that have a value.
 */
final class Clusters {
    static final int UNLISTED = -1;

    /** Beyond this, making room in a list would cost more than a scan of the disk. */
    private static final int MOST_MEMBERS = 4_096;

    private static final int LIST_OVERHEAD_BYTES = 20;

    private final Entries entries;
    private final KeyTable prefixes = new KeyTable();

    /** Each holds a count and then so many entries, or is null for a cluster that is too large. */
    private int[] @Nullable [] lists = new int[4][];

    private long listBytes;

    Clusters(Entries entries) {
        this.entries = entries;
    }

    /** The cluster's number, or {@link #UNLISTED}. */
    int find(ByteWriter prefix) {
        return prefixes.find(prefix);
    }

    /** Starts an empty list for a cluster that has none, and returns its number. */
    int begin(ByteWriter prefix) {
        int cluster = prefixes.intern(prefix);
        if (cluster == lists.length) {
            lists = Arrays.copyOf(lists, 2 * cluster);
        }
        replace(cluster, new int[2]);
        return cluster;
    }

    /** For a cluster that is too large. It is scanned on the disk from now on. */
    void giveUp(int cluster) {
        replace(cluster, null);
    }

    /** The key must not be a member. */
    void add(int cluster, ByteWriter key, int entry) {
        int[] list = lists[cluster];
        if (list == null || list[0] == MOST_MEMBERS) {
            giveUp(cluster);
            return;
        }
        int end = list[0] + 1;
        if (end == list.length) {
            list = Arrays.copyOf(list, 2 * end);
            replace(cluster, list);
        }
        int place = placeOf(list, key.array(), key.length());
        System.arraycopy(list, place, list, place + 1, end - place);
        list[place] = entry;
        list[0]++;
    }

    /** The key must be a member. */
    void remove(int cluster, ByteWriter key) {
        int[] list = lists[cluster];
        if (list != null) {
            int place = placeOf(list, key.array(), key.length());
            System.arraycopy(list, place + 1, list, place, list[0]-- - place);
        }
    }

    /** False if the cluster is too large, and so nothing was visited. */
    boolean scan(int cluster, KeyRange range, StoreView.Visitor visitor) {
        int[] list = lists[cluster];
        if (list == null) {
            return false;
        }
        int first = placeOf(list, range.from(), range.from().length);
        int end = placeOf(list, range.to(), range.to().length);
        for (int i = first; i < end; i++) {
            int entry = list[range.descending() ? end - 1 - (i - first) : i];
            if (!visitor.visit(entries.key(entry), requireNonNull(entries.value(entry)))) {
                break;
            }
        }
        return true;
    }

    long sizeBytes() {
        return prefixes.sizeBytes() + listBytes;
    }

    /** That of the first member which is not below the key. Most keys belong at the end, so it looks there first. */
    private int placeOf(int[] list, byte[] key, int length) {
        int low = 1;
        int high = list[0] + 1;
        for (int probe = high - 1; low < high; probe = (low + high) >>> 1) {
            if (entries.compareKey(list[probe], key, length) < 0) {
                low = probe + 1;
            } else {
                high = probe;
            }
        }
        return low;
    }

    private void replace(int cluster, int @Nullable [] list) {
        listBytes += footprint(list) - footprint(lists[cluster]);
        lists[cluster] = list;
    }

    private static int footprint(int @Nullable [] list) {
        return list == null ? 0 : LIST_OVERHEAD_BYTES + list.length * Integer.BYTES;
    }
}
