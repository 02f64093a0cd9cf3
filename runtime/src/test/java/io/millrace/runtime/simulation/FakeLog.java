package io.millrace.runtime.simulation;

import io.millrace.runtime.cluster.Deployment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** One partition. Entries that compaction removes are only hidden, so the checks still see all history. */
final class FakeLog {
    static final class Entry {
        final long offset;
        final long timestamp;
        /** Null for the marker that ends a transaction. */
        final ProducerRecord<byte[], byte[]> record;
        /** Null if it was written outside any. */
        final FakeKafka.Transaction transaction;

        boolean removed;
        long firstCleanedMillis = Long.MAX_VALUE;

        Entry(long offset, long timestamp, ProducerRecord<byte[], byte[]> record, FakeKafka.Transaction transaction) {
            this.offset = offset;
            this.timestamp = timestamp;
            this.record = record;
            this.transaction = transaction;
        }

        boolean isCommitted() {
            return record != null && (transaction == null || transaction.committed);
        }
    }

    final TopicPartition name;
    final List<Entry> entries = new ArrayList<>();
    long startOffset;
    long unwritableUntilMillis;
    long corruptUntilMillis;
    /** No ACL lets it be written. */
    boolean forbidden;
    /** A reader that asks for its position here is sometimes told of an error instead. */
    boolean changesLeader;

    private final Map<FakeKafka.Transaction, Long> unmarked = new LinkedHashMap<>();

    FakeLog(TopicPartition name) {
        this.name = name;
    }

    long highWatermark() {
        return entries.size();
    }

    long lastStableOffset() {
        return unmarked.isEmpty()
                ? highWatermark()
                : unmarked.values().iterator().next();
    }

    Entry append(ProducerRecord<byte[], byte[]> record, long wallMillis, FakeKafka.Transaction transaction) {
        Entry entry = new Entry(
                entries.size(), record.timestamp() == null ? wallMillis : record.timestamp(), record, transaction);
        if (transaction != null) {
            unmarked.putIfAbsent(transaction, entry.offset);
            transaction
                    .written
                    .computeIfAbsent(this, unused -> new ArrayList<>())
                    .add(entry);
        }
        entries.add(entry);
        return entry;
    }

    void mark(FakeKafka.Transaction transaction) {
        if (unmarked.remove(transaction) != null) {
            entries.add(new Entry(entries.size(), 0, null, transaction));
        }
    }

    List<Entry> committed() {
        return entries.stream().filter(Entry::isCommitted).toList();
    }

    /** Keeps the last committed entry of each key. As in Kafka, a delete's retention counts from its first cleaning. */
    void compact(long wallMillis) {
        long deletesBeforeMillis = wallMillis - Deployment.Placement.TOMBSTONE_RETENTION.toMillis();
        Set<ByteBuffer> seen = new HashSet<>();
        for (int offset = (int) lastStableOffset() - 1; offset >= 0; offset--) {
            Entry entry = entries.get(offset);
            entry.removed |= !entry.isCommitted()
                    || !seen.add(ByteBuffer.wrap(entry.record.key()))
                    || (entry.record.value() == null && entry.firstCleanedMillis < deletesBeforeMillis);
            entry.firstCleanedMillis = Math.min(entry.firstCleanedMillis, wallMillis);
        }
    }
}
