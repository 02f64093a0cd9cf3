package io.millrace.runtime.engine;

import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.command.Waiting;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * The producer of inserted rows, replaced when a topic that it has written is dropped. A producer goes on asking about
 * such a topic for minutes, and a broker with {@code auto.create.topics.enable} would answer by making it again.
 * Thread-safe.
 */
final class InsertProducer implements AutoCloseable {
    private final Platform platform;
    private final Map<String, Object> settings;

    /** For each topic that has had a sender, whether it has been dropped since. */
    private final Map<String, AtomicBoolean> dropped = new HashMap<>();

    /** Held while a producer is made, which may wait for a name server or a login. */
    private final Object making = new Object();

    private volatile @Nullable Producer<byte[], byte[]> current;
    private boolean closed;

    InsertProducer(Platform platform, Map<String, Object> settings) {
        this.platform = platform;
        this.settings = settings;
    }

    synchronized Sender to(String topic) {
        return new Sender(dropped.computeIfAbsent(topic, unused -> new AtomicBoolean()));
    }

    /** Does not block. What was sent to any topic is still delivered. */
    synchronized void keepOnly(Set<String> topics) {
        dropped.forEach((topic, gone) -> gone.set(!topics.contains(topic)));
        Producer<byte[], byte[]> old = current;
        if (dropped.keySet().retainAll(topics) && old != null) {
            current = null;
            platform.runAside("millrace-producer-close", old::close);
        }
    }

    private Producer<byte[], byte[]> producer() {
        Producer<byte[], byte[]> producer = current;
        if (producer != null) {
            return producer;
        }
        synchronized (making) {
            if (closed) {
                throw new IllegalStateException("the node is stopping");
            }
            producer = current;
            if (producer == null) {
                producer = platform.producer(settings);
                current = producer;
            }
            return producer;
        }
    }

    /** One caller's records for one topic, which keep their order when the producer is replaced. */
    final class Sender {
        private final AtomicBoolean gone;
        private final AtomicInteger unsettled = new AtomicInteger();
        private volatile @Nullable Producer<byte[], byte[]> used;

        private Sender(AtomicBoolean gone) {
            this.gone = gone;
        }

        /** False if the topic has been dropped, and so nothing was sent. */
        @SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"}) // The callback gets the outcome.
        boolean send(ProducerRecord<byte[], byte[]> record, Callback callback) {
            while (true) {
                Producer<byte[], byte[]> producer = producer();
                if (gone.get()) {
                    return false;
                }
                if (producer != used) {
                    // The delivery timeout settles them sooner.
                    Waiting.until(Waiting.KAFKA_TIMEOUT.multipliedBy(2), () -> unsettled.get() == 0);
                    used = producer;
                }
                unsettled.incrementAndGet();
                try {
                    producer.send(record, (metadata, failure) -> {
                        unsettled.decrementAndGet();
                        callback.onCompletion(metadata, failure);
                    });
                    return true;
                } catch (KafkaException | IllegalStateException e) {
                    unsettled.decrementAndGet(); // A record for which send throws was not taken.
                    if (producer == current) {
                        throw e;
                    }
                }
            }
        }
    }

    @Override
    public void close() {
        synchronized (making) {
            closed = true;
        }
        Producer<byte[], byte[]> producer = current;
        if (producer != null) {
            producer.close(Duration.ofSeconds(5));
        }
    }
}
