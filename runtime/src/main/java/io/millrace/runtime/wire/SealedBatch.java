package io.millrace.runtime.wire;

import java.nio.ByteBuffer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * A batch whose records are written and compressed already, in the guise of one that Kafka's producer is still building.
 * The producer counts records by appending them, so it takes as many empty appends as it has records. Its header waits for
 * the sequence number.
 */
final class SealedBatch extends MemoryRecordsBuilder {
    private final ByteBuffer buffer;
    private final Compression compression;
    private final int count;
    private final int plainBytes;
    private final long firstMillis;
    private final long latestMillis;
    private final boolean large;
    private int appends;
    private @Nullable MemoryRecords built;

    /** The buffer has room for the header, and is then full of the batch's records, compressed. */
    SealedBatch(ByteBuffer buffer, Compression compression, BatchWriter batch) {
        super(
                buffer.clear(),
                RecordBatch.MAGIC_VALUE_V2,
                Compression.NONE,
                TimestampType.CREATE_TIME,
                0,
                RecordBatch.NO_TIMESTAMP,
                RecordBatch.NO_PRODUCER_ID,
                RecordBatch.NO_PRODUCER_EPOCH,
                RecordBatch.NO_SEQUENCE,
                false,
                false,
                RecordBatch.NO_PARTITION_LEADER_EPOCH,
                buffer.capacity());
        this.buffer = buffer;
        this.compression = compression;
        this.count = batch.count();
        this.large = batch.isLarge();
        this.plainBytes = batch.records().remaining();
        this.firstMillis = batch.firstMillis();
        this.latestMillis = batch.latestMillis();
    }

    @Override
    public boolean hasRoomFor(long timestamp, byte[] key, byte[] value, Header[] headers) {
        return appends < count;
    }

    @Override
    public void append(long timestamp, byte[] key, byte[] value, Header[] headers) {
        appends++;
    }

    @Override
    public int numRecords() {
        return count;
    }

    @Override
    public Compression compression() {
        return compression;
    }

    @Override
    public double compressionRatio() {
        return (double) (buffer.capacity() - DefaultRecordBatch.RECORD_BATCH_OVERHEAD) / plainBytes;
    }

    @Override
    public int estimatedSizeInBytes() {
        return buffer.capacity();
    }

    /** The sender takes a full batch at once, and any other when it is flushed or has lingered. */
    @Override
    public boolean isFull() {
        return large;
    }

    @Override
    public boolean isClosed() {
        return built != null;
    }

    @Override
    public void reopenAndRewriteProducerState(long producerId, short epoch, int sequence, boolean transactional) {
        built = null;
        super.reopenAndRewriteProducerState(producerId, epoch, sequence, transactional);
    }

    @Override
    public void close() {
        var unused = build();
    }

    @Override
    public MemoryRecords build() {
        if (built == null) {
            ByteBuffer whole = buffer.duplicate().clear();
            DefaultRecordBatch.writeHeader(
                    whole,
                    0,
                    count - 1,
                    whole.capacity(),
                    magic(),
                    compression.type(),
                    TimestampType.CREATE_TIME,
                    firstMillis,
                    latestMillis,
                    producerId(),
                    producerEpoch(),
                    baseSequence(),
                    isTransactional(),
                    false,
                    false,
                    RecordBatch.NO_PARTITION_LEADER_EPOCH,
                    count);
            built = MemoryRecords.readableRecords(whole.clear());
        }
        return built;
    }
}
