package io.millrace.runtime.engine;

import io.millrace.planner.plan.Partitioning;
import io.millrace.runtime.command.Waiting;
import io.millrace.runtime.engine.Topics.Topic;
import io.millrace.runtime.insert.EncodedRow;
import io.millrace.runtime.task.KeyPlacement;
import io.millrace.sql.Limit;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Writes inserted rows to one topic. Within a partition they keep the order of the calls. */
public final class TopicWriter {
    private final InsertProducer.Sender producer;
    private final Topic topic;
    private final Partitioning.Hash hash;
    private final AtomicLong keylessRows;

    TopicWriter(InsertProducer.Sender producer, Topic topic, Partitioning.Hash hash, AtomicLong keylessRows) {
        this.hash = hash;
        this.producer = producer;
        this.topic = topic;
        this.keylessRows = keylessRows;
    }

    /** Returns once Kafka has the rows. */
    void write(List<EncodedRow> rows) {
        WriteBatch batch = new WriteBatch();
        rows.forEach(row -> write(row, batch));
        if (Waiting.get(batch.seal(), "write to the topic " + topic.name()).failure() instanceof SqlException refusal) {
            throw refusal;
        }
    }

    /** Blocks while the producer's buffer is full. The batch learns of a failure as a {@link SqlException}. */
    public void write(EncodedRow row, WriteBatch batch) {
        byte[] key = row.key();
        // The producer's own choice would rest on a partition count that is stale if the topic was made anew.
        int partition = key == null
                ? Math.floorMod(keylessRows.getAndIncrement(), topic.partitions())
                : KeyPlacement.partitionOf(hash, key, 0, key.length, topic.partitions());
        int position = batch.add();
        try {
            boolean sent = producer.send(
                    new ProducerRecord<>(topic.name(), partition, row.timestampMillis(), key, row.value()),
                    (metadata, failure) -> batch.settle(position, failure == null ? null : explain(failure, row)));
            if (!sent) {
                batch.settle(
                        position,
                        SqlException.of(ErrorCode.TOPIC_NOT_FOUND)
                                .because("the stream or table on the topic %s has been dropped", topic.name()));
            }
        } catch (KafkaException | IllegalStateException e) {
            batch.settle(position, explain(e, row));
        }
    }

    private SqlException explain(Exception failure, EncodedRow row) {
        if (failure instanceof RecordTooLargeException) {
            return SqlException.of(ErrorCode.LIMIT_EXCEEDED)
                    .because(
                            "the row takes %d bytes, which is too much for the topic %s", row.sizeBytes(), topic.name())
                    .hint(
                            "With its framing it must fit both the server's %s (%d) and the topic's max.message.bytes.",
                            Limit.INSERT_BYTES.key(), Limit.INSERT_BYTES.get());
        }
        if (failure instanceof InvalidRecordException || failure instanceof InvalidTimestampException) {
            return SqlException.of(ErrorCode.INVALID_VALUE)
                    .because("the topic %s refuses the row: %s", topic.name(), failure.getMessage());
        }
        return Waiting.failure("write to the topic " + topic.name(), failure);
    }
}
