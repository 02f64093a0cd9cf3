package io.millrace.runtime.wire;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * A Kafka consumer that is given its partitions and positions, sees only committed records, and gives those in blocks.
 * Its methods behave and fail as those of {@code KafkaConsumer} with the same names. It belongs to one thread.
 */
public interface BlockConsumer extends AutoCloseable {
    /** It is {@code stale} if the poll did not listen to the brokers, or has left some of what they sent. */
    record Polled(Map<TopicPartition, List<RecordBlock>> blocks, boolean stale) {
        public List<RecordBlock> of(TopicPartition partition) {
            return blocks.getOrDefault(partition, List.of());
        }
    }

    void assign(Collection<TopicPartition> partitions);

    void seek(TopicPartition partition, long offset);

    void seekToBeginning(TopicPartition partition);

    void pause(TopicPartition partition);

    void resume(TopicPartition partition);

    /** If it throws, or {@link #isAtEnd} does, positions may have moved past records that were never given. */
    Polled poll(Duration wait);

    /** Ends the wait of the present poll, or else of the next. It throws nothing, and any thread may call this one. */
    void wake();

    /** The first offset that it has not given or passed over; -1 while that is in doubt, as when the leader changes. */
    long position(TopicPartition partition);

    /** Whether it has given all that was committed when it last heard from the broker. */
    boolean isAtEnd(TopicPartition partition);

    @Override
    void close();
}
