package io.millrace.runtime.task;

import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.wire.Header;
import io.millrace.sql.Limit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The end of a stage: turns rows into records for one topic, and holds them until the epoch is published. */
abstract class Output implements Operator {
    /** Far beyond any epoch that the host would let grow. */
    private static final long MAX_HELD_BYTES = Runtime.getRuntime().maxMemory() / 4;

    final int partitions;
    private final String topic;
    private Outbox records = new Outbox();
    /** Over the task's life. */
    long rows;

    Output(String topic, int partitions) {
        this.topic = topic;
        this.partitions = partitions;
    }

    final String topic() {
        return topic;
    }

    /** Copies the record, which takes the next place in this epoch. */
    final void add(
            int partition,
            long timestampMillis,
            @Nullable ByteWriter key,
            @Nullable ByteWriter value,
            List<Header> headers) {
        checkSize(key, value, headers);
        records.append(partition, timestampMillis, key, value, headers);
    }

    /** Puts a record in the place of one with the same key. */
    final void replace(
            int place,
            long timestampMillis,
            @Nullable ByteWriter key,
            @Nullable ByteWriter value,
            List<Header> headers) {
        checkSize(key, value, headers);
        records.revise(place, timestampMillis, value, headers);
    }

    private void checkSize(@Nullable ByteWriter key, @Nullable ByteWriter value, List<Header> headers) {
        int bytes = (key == null ? 0 : key.length()) + (value == null ? 0 : value.length()) + Header.sizeBytes(headers);
        if (bytes > Limit.RECORD_BYTES.get()) {
            throw new TaskFailure.OfRecord(Limit.RECORD_BYTES.refusal(
                    "a record for topic " + topic + " would take " + bytes + " bytes, more than %d"));
        }
        if (records.heldBytes() + bytes > MAX_HELD_BYTES) {
            throw new TaskFailure(
                    "a few input records make more than %d MB for topic %s, too much to hold until it commits. Make fewer rows of each, or raise --memory"
                            .formatted(MAX_HELD_BYTES >> 20, topic));
        }
    }

    @Override
    public long heldBytes() {
        return records.heldBytes();
    }

    /** Whether it has something to tell later stages, even without rows. */
    boolean hasNews(Progress progress, long wallMillis) {
        return false;
    }

    /** Gives up the epoch's records. */
    Outbox endEpoch(Progress progress, long wallMillis) {
        Outbox epoch = records;
        records = new Outbox();
        return epoch;
    }
}
