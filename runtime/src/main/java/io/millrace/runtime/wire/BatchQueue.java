package io.millrace.runtime.wire;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.clients.producer.internals.BufferPool;
import org.apache.kafka.clients.producer.internals.ProducerBatch;
import org.apache.kafka.clients.producer.internals.RecordAccumulator;
import org.apache.kafka.clients.producer.internals.TransactionManager;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.common.utils.internals.LogContext;

/** Kafka's own queue of batches to send, with a way to add a whole one. */
final class BatchQueue extends RecordAccumulator {
    private static final int LARGEST_KEPT_SCRATCH_BYTES = 1 << 20;
    private static final String METRICS = "producer-metrics";

    private record Listener(Callback callback) implements AppendCallbacks {
        @Override
        public void setPartition(int partition) {}

        @Override
        public void onCompletion(RecordMetadata metadata, Exception failure) {
            callback.onCompletion(metadata, failure);
        }
    }

    private final BufferPool memory;
    private final long maxBytes;
    private ByteBuffer scratch = ByteBuffer.allocate(0);

    private BatchQueue(
            LogContext log,
            ProducerConfig config,
            Metrics metrics,
            TransactionManager transactions,
            BufferPool memory) {
        super(
                log,
                config.getInt(ProducerConfig.BATCH_SIZE_CONFIG),
                Compression.of(config.getString(ProducerConfig.COMPRESSION_TYPE_CONFIG))
                        .build(),
                Math.toIntExact(config.getLong(ProducerConfig.LINGER_MS_CONFIG)),
                config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG),
                config.getLong(ProducerConfig.RETRY_BACKOFF_MAX_MS_CONFIG),
                config.getInt(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG),
                metrics,
                METRICS,
                Time.SYSTEM,
                transactions,
                memory);
        this.memory = memory;
        this.maxBytes = Math.min(config.getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG), memory.totalMemory());
    }

    static BatchQueue of(LogContext log, ProducerConfig config, Metrics metrics, TransactionManager transactions) {
        // Each batch takes just its size. The pool only bounds their sum, and reuses none, since none is of one byte.
        BufferPool memory =
                new BufferPool(config.getLong(ProducerConfig.BUFFER_MEMORY_CONFIG), 1, metrics, Time.SYSTEM, METRICS);
        return new BatchQueue(log, config, metrics, transactions, memory);
    }

    /** Waits at most so long for memory. */
    BatchProducer.Receipt add(TopicPartition partition, BatchWriter batch, Callback callback, long waitMillis)
            throws InterruptedException {
        ByteBuffer compressed = compress(batch.records());
        int bytes = DefaultRecordBatch.RECORD_BATCH_OVERHEAD + compressed.remaining();
        if (bytes > maxBytes) {
            throw new RecordTooLargeException("A record takes %d bytes, more than %d.".formatted(bytes, maxBytes));
        }
        ByteBuffer buffer = memory.allocate(bytes, waitMillis);
        SealedBatch sealed = new SealedBatch(
                buffer.position(DefaultRecordBatch.RECORD_BATCH_OVERHEAD).put(compressed), compression, batch);
        Deque<ProducerBatch> queue = topicInfoFor(partition.topic())
                .batches
                .computeIfAbsent(partition.partition(), unused -> new ArrayDeque<>());
        long now = time.milliseconds();
        appendsInProgress.incrementAndGet();
        try {
            synchronized (queue) {
                // The parts of a split batch are closed too, so this starts a new one.
                Future<RecordMetadata> first = appendNewBatch(
                                partition.topic(),
                                partition.partition(),
                                queue,
                                now,
                                null,
                                null,
                                Record.EMPTY_HEADERS,
                                new Listener(callback),
                                () -> sealed,
                                now)
                        .future;
                Future<RecordMetadata> last = first;
                ProducerBatch queued = queue.getLast();
                for (int record = 1; record < batch.count(); record++) {
                    last = requireNonNull(queued.tryAppend(now, null, null, Record.EMPTY_HEADERS, callback, now));
                }
                return new BatchProducer.Receipt(first, last);
            }
        } finally {
            appendsInProgress.decrementAndGet();
        }
    }

    private ByteBuffer compress(ByteBuffer records) {
        int room = Math.min(records.remaining(), LARGEST_KEPT_SCRATCH_BYTES);
        if (scratch.capacity() < room) {
            scratch = ByteBuffer.allocate(Integer.highestOneBit(room - 1) << 1);
        }
        ByteBufferOutputStream compressed = new ByteBufferOutputStream(scratch.clear());
        compressed.ensureRemaining(records.remaining());
        try (OutputStream out = compression.wrapForOutput(compressed, RecordBatch.MAGIC_VALUE_V2)) {
            out.write(records.array(), records.arrayOffset() + records.position(), records.remaining());
        } catch (IOException e) {
            throw new KafkaException("cannot compress a batch", e);
        }
        return compressed.buffer().flip();
    }
}
