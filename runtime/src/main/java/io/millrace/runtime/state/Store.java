package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.KeyTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A task's state as its operators see it: this epoch's writes over what is committed. One table serves as both the
 * write buffer and the read cache. Keys start with a byte that says whose they are, which is never FF.
 */
public final class Store implements StoreView {
    /** An array's header and the reference to it. */
    private static final int VALUE_OVERHEAD_BYTES = 28;
    /** What a change costs on its way to Kafka and RocksDB, beyond its bytes. */
    private static final int CHANGE_OVERHEAD_BYTES = 64;

    private final StoreView committed;
    private final KeyTable keys = new KeyTable();
    /** By key number; null for a key known to be absent. */
    private final List<byte @Nullable []> values = new ArrayList<>();

    private final BitSet changed = new BitSet();
    private int[] changedNumbers = new int[16];
    private int changeCount;
    private long changedBytes;
    private long valueBytes;

    /** The first {@code sortedCount} changed keys in order. Filled only by scans, so that others never pay for it. */
    private final TreeMap<byte[], Integer> sorted = new TreeMap<>(Arrays::compareUnsigned);

    private int sortedCount;

    /** True while the table holds every key there is, so that a miss needs no look at the disk. */
    private boolean complete;

    public Store(StoreView committed) {
        this.committed = committed;
        this.complete = committed.firstKey(new KeyRange(new byte[0], new byte[] {(byte) 0xFF})) == null;
    }

    @Override
    public byte @Nullable [] get(ByteWriter key) {
        int number = keys.find(key);
        if (number >= 0) {
            return values.get(number);
        }
        if (complete) {
            return null;
        }
        byte[] value = committed.get(key);
        remember(key, value);
        return value;
    }

    /** Keeps the value, which must not change afterwards. */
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
        for (; sortedCount < changeCount; sortedCount++) {
            sorted.put(keys.toArray(changedNumbers[sortedCount]), changedNumbers[sortedCount]);
        }
        Overlay overlay = new Overlay(range.of(sorted), range.descending() ? -1 : 1, visitor);
        committed.scan(range, overlay);
        overlay.visitChangesUpTo(range.descending() ? range.from() : range.to());
    }

    /** The latest write to each key in this epoch. */
    public List<Change> changes() {
        List<Change> changes = new ArrayList<>(changeCount);
        for (int i = 0; i < changeCount; i++) {
            changes.add(new Change(keys.toArray(changedNumbers[i]), values.get(changedNumbers[i])));
        }
        return changes;
    }

    /** Starts a new epoch, once the committed view shows the {@link #changes()}. */
    public void markCommitted() {
        for (int i = 0; i < changeCount; i++) {
            changed.clear(changedNumbers[i]);
        }
        changedNumbers = new int[16];
        changeCount = 0;
        changedBytes = 0;
        sorted.clear();
        sortedCount = 0;
    }

    public long changedBytes() {
        return changedBytes;
    }

    public long cachedBytes() {
        return keys.sizeBytes() + valueBytes;
    }

    /** Forgets all but this epoch's writes. */
    public void evict() {
        List<Change> changes = changes();
        markCommitted();
        keys.clear();
        values.clear();
        valueBytes = 0;
        complete = false;
        ByteWriter key = new ByteWriter();
        changes.forEach(change -> write(key.clear().write(change.key()), change.value()));
    }

    private void write(ByteWriter key, byte @Nullable [] value) {
        long before = valueBytes;
        int number = remember(key, value);
        if (changed.get(number)) {
            changedBytes += valueBytes - before;
        } else {
            changed.set(number);
            if (changeCount == changedNumbers.length) {
                changedNumbers = Arrays.copyOf(changedNumbers, 2 * changeCount);
            }
            changedNumbers[changeCount++] = number;
            changedBytes += CHANGE_OVERHEAD_BYTES + key.length() + (value == null ? 0 : value.length);
        }
    }

    private int remember(ByteWriter key, byte @Nullable [] value) {
        int number = keys.intern(key);
        if (number == values.size()) {
            values.add(value);
        } else {
            valueBytes -= footprint(values.set(number, value));
        }
        valueBytes += footprint(value);
        return number;
    }

    private static int footprint(byte @Nullable [] value) {
        return value == null ? 0 : VALUE_OVERHEAD_BYTES + value.length;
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
                byte[] value = values.get(next.getValue());
                wanted = value == null || visitor.visit(next.getKey(), value);
                next = changes.hasNext() ? changes.next() : null;
            }
            return order == 0;
        }
    }
}
