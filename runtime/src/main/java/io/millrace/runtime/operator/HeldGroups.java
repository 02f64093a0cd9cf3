package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.KeyTable;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowTable;
import io.millrace.runtime.state.Store;
import io.millrace.runtime.wire.Header;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The groups of an aggregate that an epoch has touched, unboxed, each with where its rows came from. */
final class HeldGroups {
    // A group's columns after its state. The smaller it is, the more updates an epoch merges, so these two each hold
    // both a long and an object: the first row's offset and partition, and the count of records and the last headers.
    private static final int SOURCE = 0;
    private static final int RECORDS = 1;
    // Only if its state holds objects: how many rows it has taken, and what those objects took when last weighed.
    private static final int TAKEN = 2;
    private static final int WEIGHT = 3;
    /** What a group costs as a change and as an output record, which it becomes when it is flushed. */
    private static final int FLUSHED_GROUP_BYTES = 32;

    private final Accumulation accumulation;
    private final Origin origin;
    private final Store store;
    private final KeyTable keys = new KeyTable();
    private final RowTable groups;
    private final int extras;
    private final ByteWriter key = new ByteWriter();
    private final int[] hashes = new int[Foresight.ROWS];
    private final int[] numbers = new int[Foresight.ROWS];
    private int expected;
    /** Of the lists and strings that the groups refer to. */
    private long objectBytes;

    HeldGroups(Accumulation accumulation, TaskContext context) {
        this.accumulation = accumulation;
        this.origin = context.origin();
        this.store = context.store();
        this.extras = accumulation.stateWidth();
        this.groups = new RowTable(extras + (accumulation.holdsObjects() ? WEIGHT : RECORDS) + 1);
    }

    int size() {
        return keys.size();
    }

    /** The group, valid until the next call, having noted the row in hand. If it is new this is null, and {@link #add} must follow. */
    @Nullable
    Row visit(ByteWriter groupKey) {
        int held = keys.size();
        int number = keys.intern(groupKey);
        if (number == held) {
            return null;
        }
        Row group = groups.at(number);
        group.setLong(extras + RECORDS, group.getLong(extras + RECORDS) + origin.records);
        return noteHeaders(group);
    }

    Row add(byte @Nullable [] stored) {
        Row group = accumulation.load(stored, groups.add());
        if (accumulation.holdsObjects()) {
            group.setLong(extras + TAKEN, 0);
            group.setLong(extras + WEIGHT, stored == null ? 0 : stored.length);
            objectBytes += group.getLong(extras + WEIGHT);
        }
        group.setObject(extras + SOURCE, origin.partition);
        group.setLong(extras + SOURCE, origin.offset);
        group.setLong(extras + RECORDS, origin.records);
        return noteHeaders(group);
    }

    /** It must come after the count is set, since it decides whether that column is NULL. */
    private Row noteHeaders(Row group) {
        if (origin.headers.isEmpty()) {
            group.setNull(extras + RECORDS);
        } else {
            group.setObject(extras + RECORDS, origin.headers);
        }
        return group;
    }

    /** After each row. It weighs only when the rows have doubled, since weighing a list takes as long as the list is. */
    void weigh(Row group) {
        if (accumulation.holdsObjects()) {
            long taken = group.getLong(extras + TAKEN) + 1;
            group.setLong(extras + TAKEN, taken);
            if (Long.bitCount(taken) == 1) {
                long weight = accumulation.objectBytes(group);
                objectBytes += weight - group.getLong(extras + WEIGHT);
                group.setLong(extras + WEIGHT, weight);
            }
        }
    }

    void expect(ByteWriter groupKey) {
        hashes[expected++] = Bytes.hash(groupKey.array(), 0, groupKey.length());
    }

    /** Brings the expected groups into the processor's cache, from here or else from the store's. */
    void prefetch() {
        keys.prefetch(hashes, expected, numbers);
        groups.prefetch(numbers, expected);
        int others = 0;
        for (int i = 0; i < expected; i++) {
            hashes[others] = hashes[i];
            others += numbers[i] >>> 31;
        }
        store.prefetch(hashes, others);
        expected = 0;
    }

    /** Gives each key and group in the order they came, with the origin set to its own, and forgets them. */
    void drain(boolean intoStore, BiConsumer<ByteWriter, Row> taker) {
        int count = keys.size();
        for (int number = 0; number < count; number++) {
            if (intoStore && number % hashes.length == 0) {
                prefetchStored(number, Math.min(hashes.length, count - number));
            }
            taker.accept(keys.copyTo(number, key.clear()), recallOrigin(groups.at(number)));
        }
        if (count > 0) {
            keys.clear();
            groups.clear();
            objectBytes = 0;
        }
    }

    private void prefetchStored(int first, int count) {
        for (int i = 0; i < count; i++) {
            hashes[i] = keys.hashOf(first + i);
        }
        store.prefetch(hashes, count);
    }

    @SuppressWarnings("unchecked") // Only noteHeaders sets that column.
    private Row recallOrigin(Row group) {
        origin.setSource(
                (Origin.Partition) group.getObject(extras + SOURCE),
                group.isNull(extras + RECORDS) ? List.of() : (List<Header>) group.getObject(extras + RECORDS));
        origin.offset = group.getLong(extras + SOURCE);
        origin.records = group.getLong(extras + RECORDS);
        return group;
    }

    long heldBytes() {
        return 2 * objectBytes + keys.sizeBytes() + groups.sizeBytes() + (long) keys.size() * FLUSHED_GROUP_BYTES;
    }
}
