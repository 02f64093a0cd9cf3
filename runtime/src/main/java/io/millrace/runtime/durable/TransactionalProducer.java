package io.millrace.runtime.durable;

import static java.util.Objects.requireNonNull;

import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.task.Outgoing;
import io.millrace.runtime.wire.BatchProducer;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's producer, replaced whenever it cannot be trusted. Closing and initializing can block for long, so both
 * happen on a thread of their own. Otherwise it belongs to the worker's thread.
 */
final class TransactionalProducer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalProducer.class);
    private static final long RETRY_MILLIS = 500;

    private final Platform platform;
    private final Map<String, Object> settings;
    private volatile @Nullable BatchProducer ready;
    private volatile @Nullable String problem;
    private volatile boolean closed;

    /** The identity must be the same after a restart, which then settles its own leftovers at once. */
    TransactionalProducer(KafkaAccess kafka, String identity, long bufferBytes) {
        platform = kafka.platform();
        settings = kafka.client("worker-" + identity);
        settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, kafka.prefix() + identity);
        // How long a dead node's open transaction can block readers.
        settings.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 10_000);
        // Giving up on a call before the client would resend it narrows the chance that a delayed request ends the
        // next transaction instead, on brokers before 4.0.
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5_000);
        settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 8_000);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 10_000);
        // Every epoch ends with a flush, so lingering only lets small batches share a request.
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 100);
        // What a batch that a topic refuses as too large is first split into.
        settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, bufferBytes);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Outgoing.maxBatchBytes());
        settings.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        replace();
    }

    /** Null until its predecessor's last transaction is settled. */
    @Nullable
    BatchProducer get() {
        return ready;
    }

    /** Why it is not ready, if an attempt has failed. */
    @Nullable
    String problem() {
        return problem;
    }

    void abortOrReplace() {
        try {
            requireNonNull(ready).abortTransaction();
        } catch (KafkaException | IllegalStateException e) {
            LOG.debug("Could not abort a transaction", e);
            replace();
        }
    }

    void replace() {
        BatchProducer old = ready;
        ready = null;
        platform.runAside("millrace-producer-setup", () -> initialize(old));
    }

    private void initialize(@Nullable BatchProducer old) {
        BatchProducer producer = old;
        while (!closed) {
            if (producer != null) {
                producer.close(Duration.ZERO);
                producer = null;
            }
            try {
                producer = platform.batchProducer(settings);
                producer.initTransactions();
                problem = null;
                ready = producer;
                if (!closed) {
                    return;
                }
            } catch (KafkaException e) {
                String description = "cannot start transactions: " + e.getMessage();
                if (!description.equals(problem)) {
                    LOG.warn("A worker {}. It keeps trying", description);
                }
                problem = description;
                pause();
            }
        }
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
    }

    private void pause() {
        try {
            platform.sleep(RETRY_MILLIS);
        } catch (InterruptedException e) {
            closed = true;
        }
    }

    @Override
    public void close() {
        closed = true;
        BatchProducer producer = ready;
        if (producer != null) {
            producer.close(Duration.ofSeconds(1));
        }
    }
}
