package io.millrace.runtime.wire;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * A transactional Kafka producer that is given whole batches. Its methods behave and fail as those of
 * {@code KafkaProducer} with the same names. One thread at a time may use it.
 */
public interface BatchProducer {
    /** What becomes of a batch's first record and of its last. A broker may have the batch split. */
    record Receipt(Future<RecordMetadata> first, Future<RecordMetadata> last) {}

    void initTransactions();

    void beginTransaction();

    /** Copies the batch, which must have a record. The callback hears of each. */
    Receipt send(TopicPartition partition, BatchWriter batch, Callback callback);

    void flush();

    void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata member);

    void commitTransaction();

    void abortTransaction();

    void close(Duration wait);
}
