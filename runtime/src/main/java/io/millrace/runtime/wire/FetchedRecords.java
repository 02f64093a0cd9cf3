package io.millrace.runtime.wire;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.Records;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** What one fetch brought for one partition. It gives the committed records among that, a block at a time. */
final class FetchedRecords implements AutoCloseable {
    private final TopicPartition partition;
    private final Iterator<? extends RecordBatch> batches;
    private final BufferSupplier buffers;
    private final BatchReader reader;
    private final Queue<AbortedTransaction> abortedAhead =
            new PriorityQueue<>(Comparator.comparingLong(AbortedTransaction::firstOffset));
    /** The producers whose transaction at the present offset is an aborted one. */
    private final Set<Long> aborting = new HashSet<>();

    private @Nullable RecordBatch batch;
    /** Set within a batch of format 0 or 1, which a topic may have kept from before Kafka 0.11. */
    private @Nullable CloseableIterator<Record> oldRecords;

    private boolean begun;
    private boolean exhausted;
    private int leaderEpoch = RecordBatch.NO_PARTITION_LEADER_EPOCH;
    private @Nullable KafkaException failure;

    FetchedRecords(
            TopicPartition partition,
            long offset,
            Records records,
            @Nullable List<AbortedTransaction> aborted,
            BufferSupplier buffers) {
        this.partition = partition;
        this.batches = records.batches().iterator();
        this.buffers = buffers;
        this.reader = new BatchReader(offset, buffers);
        if (aborted != null) {
            abortedAhead.addAll(aborted);
        }
    }

    /** The first offset that has not been given or passed over. */
    long nextOffset() {
        return reader.nextOffset();
    }

    /** That of the leader which wrote the last batch. By it the client finds out if a later one has cut the log. */
    Optional<Integer> leaderEpoch() {
        return leaderEpoch == RecordBatch.NO_PARTITION_LEADER_EPOCH ? Optional.empty() : Optional.of(leaderEpoch);
    }

    boolean isExhausted() {
        return exhausted;
    }

    /** Set once it has come to something that cannot be read. All before that has then been given. */
    @Nullable
    KafkaException failure() {
        return failure;
    }

    /** Null if the part that it went through had no committed record. */
    @Nullable
    RecordBlock next() {
        try {
            while (!exhausted && !reader.isFull() && oldRecords == null) {
                advance();
            }
            RecordBlock block = reader.take();
            return block == null && oldRecords != null ? nextOld(oldRecords) : block;
        } catch (IOException | RuntimeException e) {
            failure = new KafkaException(
                    "Record batch for partition %s at offset %d is invalid, cause: %s"
                            .formatted(partition, nextOffset(), e.getMessage()),
                    e);
            return reader.take();
        }
    }

    private void advance() throws IOException {
        if (batch != null) {
            if (reader.read()) {
                endBatch(batch);
            }
        } else if (batches.hasNext()) {
            begin(batches.next());
        } else if (begun) {
            exhausted = true; // The broker may cut the last batch short. The next fetch starts with that one.
        } else {
            throw new InvalidRecordException("it is cut short");
        }
    }

    private void begin(RecordBatch next) {
        begun = true;
        batch = next;
        next.ensureValid();
        leaderEpoch = next.partitionLeaderEpoch();
        if (!(next instanceof DefaultRecordBatch current)) {
            oldRecords = next.streamingIterator(buffers);
        } else if (isAborted(current) || current.isControlBatch()) {
            endBatch(current);
        } else {
            reader.open(current);
        }
    }

    /** Compaction may have removed a batch's last records, or all of them. */
    private void endBatch(RecordBatch ended) {
        reader.skipTo(ended.nextOffset());
        batch = null;
    }

    /** To be asked of every batch, in order. A transaction lasts from its first offset to its producer's next marker. */
    private boolean isAborted(RecordBatch next) {
        if (!next.hasProducerId()) {
            return false;
        }
        while (!abortedAhead.isEmpty() && abortedAhead.element().firstOffset() <= next.lastOffset()) {
            aborting.add(abortedAhead.remove().producerId());
        }
        if (aborting.isEmpty() || !aborting.contains(next.producerId())) {
            return false;
        }
        if (next.isControlBatch()) {
            Iterator<Record> markers = next.iterator();
            if (markers.hasNext() && ControlRecordType.parse(markers.next().key()) == ControlRecordType.ABORT) {
                aborting.remove(next.producerId());
            }
        }
        return next.isTransactional();
    }

    private @Nullable RecordBlock nextOld(CloseableIterator<Record> records) {
        if (!records.hasNext()) {
            records.close();
            oldRecords = null;
            endBatch(requireNonNull(batch));
            return null;
        }
        Record record = records.next();
        if (record.offset() < nextOffset()) {
            return null;
        }
        record.ensureValid();
        reader.skipTo(record.offset() + 1);
        return RecordBlock.of(
                record.offset(),
                record.timestamp(),
                Utils.toNullableArray(record.key()),
                Utils.toNullableArray(record.value()),
                List.of());
    }

    @Override
    public void close() {
        Utils.closeQuietly(reader::close, "batch");
        Utils.closeQuietly(oldRecords, "batch");
    }
}
