package io.millrace.runtime.task;

import io.millrace.runtime.operator.Operator;
import io.millrace.sql.Limit;
import java.util.ArrayList;
import java.util.List;

/** The end of a stage: turns rows into records for one topic, and holds them until the epoch is published. */
abstract class Output implements Operator {
    private static final int RECORD_OVERHEAD_BYTES = 96;
    /** Far beyond any epoch that the host would let grow. */
    private static final long MAX_HELD_BYTES = Runtime.getRuntime().maxMemory() / 4;

    final int partitions;
    private final String topic;
    private List<Outgoing> records = new ArrayList<>();
    private long bytes;
    /** Over the task's life. */
    long rows;

    Output(String topic, int partitions) {
        this.topic = topic;
        this.partitions = partitions;
    }

    final String topic() {
        return topic;
    }

    /** Returns the record's place in this epoch. */
    final int add(Outgoing record) {
        bytes += RECORD_OVERHEAD_BYTES + checkedSize(record);
        if (bytes > MAX_HELD_BYTES) {
            throw new TaskFailure(
                    "a few input records make more than %d MB for topic %s, too much to hold until it commits. Make fewer rows of each, or raise --memory"
                            .formatted(MAX_HELD_BYTES >> 20, topic));
        }
        records.add(record);
        return records.size() - 1;
    }

    final void replace(int place, Outgoing record) {
        bytes += checkedSize(record) - records.set(place, record).sizeBytes();
    }

    private int checkedSize(Outgoing record) {
        if (record.sizeBytes() > Limit.RECORD_BYTES.get()) {
            throw new TaskFailure.OfRecord(Limit.RECORD_BYTES.refusal(
                    "a record for topic " + topic + " would take " + record.sizeBytes() + " bytes, more than %d"));
        }
        return record.sizeBytes();
    }

    @Override
    public long heldBytes() {
        return bytes;
    }

    /** Whether it has something to tell later stages, even without rows. */
    boolean hasNews(Progress progress, long wallMillis) {
        return false;
    }

    /** Gives up the epoch's records. */
    List<Outgoing> endEpoch(Progress progress, long wallMillis) {
        List<Outgoing> epoch = records;
        records = new ArrayList<>();
        bytes = 0;
        return epoch;
    }
}
