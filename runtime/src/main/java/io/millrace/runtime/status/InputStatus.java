package io.millrace.runtime.status;

import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far a task has come in one partition.
 *
 * @param committed the first offset whose effects are not committed, or -1 if that is not known
 * @param bounds null if the topic is gone or Kafka did not say in time
 * @param waitedMillis at least how long the record at {@code committed} has been there; 0 if there is none
 */
public record InputStatus(
        TopicPartition partition, long committed, @Nullable Bounds bounds, long waitedMillis) {
    /**
     * A partition's offsets.
     *
     * @param end where a reader of committed records stops
     * @param highWatermark beyond {@code end} while a transaction is open
     */
    public record Bounds(long start, long end, long highWatermark) {}

    /** -1 if it is not known, as for {@link #end}. */
    public long start() {
        return bounds == null ? -1 : bounds.start;
    }

    public long end() {
        return bounds == null ? -1 : bounds.end;
    }

    long lag() {
        return Math.max(0, end() - committed);
    }

    long blocked() {
        return bounds == null ? 0 : Math.max(0, bounds.highWatermark - bounds.end);
    }
}
