package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A task's state as its operators see it: this epoch's writes over what is committed. One table serves as both the
 * write buffer and the read cache. Keys start with a byte that says whose they are, which is never FF.
 */
public final class Store implements StoreView {
    /** What a change costs on its way to Kafka and RocksDB, beyond its bytes. */
    private static final int CHANGE_OVERHEAD_BYTES = 64;

    /** An entry's flag: it was written in this epoch. */
    private static final int CHANGED = 1;

    /** An entry's flag: the committed state is known not to have its key. */
    private static final int UNSTORED = 2;

    /** A cluster on the disk that is larger than either is not worth fetching for the sake of a part of it. */
    private static final int MOST_FETCHED_ENTRIES = 32;

    private static final int MOST_FETCHED_BYTES = 32 << 10;

    private static final int PREFETCHED_CHANGES = 64;

    private final StoreView committed;

    /** One without a value is known to be absent. */
    private Entries entries = new Entries();

    private Clusters clusters = new Clusters(entries);
    private Clustering[] clusterings = {};

    private int[] changed = new int[16];
    private int changeCount;
    private long changedBytes;

    /**
     * The first {@code sortedCount} changed keys in order. Filled only by scans, and only with keys whose first byte
     * has been in the range of one, so that others never pay for it.
     */
    private final TreeMap<byte[], Integer> sorted = new TreeMap<>(Arrays::compareUnsigned);

    private final BitSet scannedFirstBytes = new BitSet();
    private int sortedCount;

    /** True while the table holds every key there is, so that a miss needs no look at the disk. */
    private boolean complete;

    public Store(StoreView committed) {
        this.committed = committed;
        this.complete = committed.firstKey(new KeyRange(new byte[0], new byte[] {(byte) 0xFF})) == null;
    }

    @Override
    public byte @Nullable [] get(ByteWriter key) {
        int entry = entries.find(key);
        if (entry != Entries.NONE) {
            return entries.value(entry);
        }
        if (complete) {
            return null;
        }
        byte[] value = committed.get(key);
        entries.add(key, value, value == null ? UNSTORED : 0);
        return value;
    }

    /** Says that keys with these {@link Bytes#hash}es are about to be used. It changes nothing but the time that takes. */
    public void prefetch(int[] hashes, int count) {
        entries.prefetch(hashes, count);
    }

    /** May keep the value, which must not change afterwards. */
    public void put(ByteWriter key, byte[] value) {
        write(key, value);
    }

    public void delete(ByteWriter key) {
        write(key, null);
    }

    @Override
    public void scan(KeyRange range, Visitor visitor) {
        if (range.isEmpty()) {
            return;
        }
        sortChanges(range);
        Overlay overlay = new Overlay(range.of(sorted), range.descending() ? -1 : 1, visitor);
        committed.scan(range, overlay);
        overlay.visitChangesUpTo(range.descending() ? range.from() : range.to());
    }

    /** To be called before any of its keys is written. No key may belong to two. */
    public Clustering declare(Clustering clustering) {
        clusterings = Arrays.copyOf(clusterings, clusterings.length + 1);
        clusterings[clusterings.length - 1] = clustering;
        return clustering;
    }

    /** The same as {@link #scan}, but faster, for a range that lies within one cluster of a declared clustering. */
    public void scanCluster(Clustering clustering, KeyRange range, Visitor visitor) {
        ByteWriter prefix = clustering.prefixOf(range.from(), range.from().length);
        int cluster = clusters.find(prefix);
        if (cluster == Clusters.UNLISTED && complete) {
            return;
        }
        if (!clusters.scan(cluster == Clusters.UNLISTED ? fetch(prefix) : cluster, range, visitor)) {
            scan(range, visitor);
        }
    }

    private int fetch(ByteWriter prefix) {
        int cluster = clusters.begin(prefix);
        ByteWriter member = new ByteWriter();
        long[] room = {MOST_FETCHED_ENTRIES, MOST_FETCHED_BYTES};
        scan(KeyRange.prefixedBy(prefix), (key, value) -> {
            room[1] -= key.length + value.length;
            if (--room[0] < 0 || room[1] < 0) {
                clusters.giveUp(cluster);
                return false;
            }
            int entry = entries.find(member.clear().write(key));
            clusters.add(cluster, member, entry == Entries.NONE ? entries.add(member, value, 0) : entry);
            return true;
        });
        return cluster;
    }

    /** For a key that has gained or lost its value. */
    private void relist(ByteWriter key, int entry, boolean present) {
        for (Clustering clustering : clusterings) {
            if (clustering.covers(key)) {
                ByteWriter prefix = clustering.prefixOf(key.array(), key.length());
                int cluster = clusters.find(prefix);
                if (cluster != Clusters.UNLISTED && !present) {
                    clusters.remove(cluster, key);
                } else if (present && (cluster != Clusters.UNLISTED || complete)) {
                    clusters.add(cluster == Clusters.UNLISTED ? clusters.begin(prefix) : cluster, key, entry);
                }
            }
        }
    }

    private void sortChanges(KeyRange range) {
        int first = range.from().length == 0 ? 0 : range.from()[0] & 0xFF;
        int end = (range.to()[0] & 0xFF) + (range.to().length > 1 ? 1 : 0);
        if (scannedFirstBytes.nextClearBit(first) < end) {
            scannedFirstBytes.set(first, end);
            sortedCount = 0;
        }
        for (; sortedCount < changeCount; sortedCount++) {
            int entry = changed[sortedCount];
            if (scannedFirstBytes.get(entries.firstKeyByte(entry))) {
                sorted.put(entries.key(entry), entry);
            }
        }
    }

    /** The latest write to each key in this epoch. A key that came and went within it has none. */
    public Changes changes() {
        Changes changes = new Changes(changeCount);
        for (int i = 0; i < changeCount; i++) {
            if (i % PREFETCHED_CHANGES == 0) {
                entries.prefetch(changed, i, Math.min(changeCount, i + PREFETCHED_CHANGES));
            }
            if (entries.valueLength(changed[i]) >= 0 || (entries.flags(changed[i]) & UNSTORED) == 0) {
                entries.appendTo(changes, changed[i]);
            }
        }
        return changes;
    }

    /** Starts a new epoch, once the committed view shows the {@link #changes()}. */
    public void markCommitted() {
        for (int i = 0; i < changeCount; i++) {
            entries.setFlags(changed[i], entries.valueLength(changed[i]) < 0 ? UNSTORED : 0);
        }
        changed = new int[16];
        changeCount = 0;
        changedBytes = 0;
        sorted.clear();
        sortedCount = 0;
    }

    public long changedBytes() {
        return changedBytes;
    }

    public long cachedBytes() {
        return entries.sizeBytes() + clusters.sizeBytes();
    }

    /** Forgets all but this epoch's writes. */
    public void evict() {
        Changes changes = changes();
        markCommitted();
        entries = new Entries();
        clusters = new Clusters(entries);
        complete = false;
        ByteWriter key = new ByteWriter();
        changes.forEach(change -> write(key.clear().write(change.key()), change.value()));
    }

    private void write(ByteWriter key, byte @Nullable [] value) {
        int entry = entries.find(key);
        int formerLength = entry == Entries.NONE ? -1 : entries.valueLength(entry);
        if (entry == Entries.NONE) {
            entry = entries.add(key, value, complete ? UNSTORED : 0);
        } else {
            changedBytes -= (entries.flags(entry) & CHANGED) == 0 ? 0 : Math.max(0, formerLength);
            entries.setValue(entry, value);
        }
        if ((formerLength < 0) != (value == null)) {
            relist(key, entry, value != null);
        }
        changedBytes += value == null ? 0 : value.length;
        if ((entries.flags(entry) & CHANGED) == 0) {
            entries.setFlags(entry, entries.flags(entry) | CHANGED);
            if (changeCount == changed.length) {
                changed = Arrays.copyOf(changed, 2 * changeCount);
            }
            changed[changeCount++] = entry;
            changedBytes += CHANGE_OVERHEAD_BYTES + key.length();
        }
    }

    /** Weaves this epoch's writes into a scan of the committed entries. */
    private final class Overlay implements Visitor {
        private final Iterator<Map.Entry<byte[], Integer>> changes;
        private final int direction;
        private final Visitor visitor;
        private Map.@Nullable Entry<byte[], Integer> next;
        private boolean wanted = true;

        Overlay(Map<byte[], Integer> changes, int direction, Visitor visitor) {
            this.direction = direction;
            this.changes = changes.entrySet().iterator();
            this.visitor = visitor;
            this.next = this.changes.hasNext() ? this.changes.next() : null;
        }

        @Override
        public boolean visit(byte[] key, byte[] value) {
            boolean replaced = visitChangesUpTo(key);
            wanted = wanted && (replaced || visitor.visit(key, value));
            return wanted;
        }

        /** Includes the key itself, and returns whether it was among them. */
        boolean visitChangesUpTo(byte[] key) {
            int order = -1;
            while (wanted
                    && order != 0
                    && next != null
                    && (order = direction * Arrays.compareUnsigned(next.getKey(), key)) <= 0) {
                byte[] value = entries.value(next.getValue());
                wanted = value == null || visitor.visit(next.getKey(), value);
                next = changes.hasNext() ? changes.next() : null;
            }
            return order == 0;
        }
    }
}
