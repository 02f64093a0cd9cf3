package io.millrace.runtime.engine;

import io.millrace.runtime.cluster.Platform;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
    private record Generation(
            Producer<byte[], byte[]> producer, Set<String> topics, CompletableFuture<@Nullable Void> closed) {}

    private final Platform platform;
    private final Map<String, Object> settings;
    private volatile Generation current;
    private boolean closed;

    InsertProducer(Platform platform, Map<String, Object> settings) {
        this.platform = platform;
        this.settings = settings;
        this.current = newGeneration();
    }

    private Generation newGeneration() {
        return new Generation(platform.producer(settings), ConcurrentHashMap.newKeySet(), new CompletableFuture<>());
    }

    /** Does not block. What was sent to any topic is still delivered. */
    synchronized void keepOnly(Set<String> topics) {
        Generation old = current;
        if (!closed && !topics.containsAll(old.topics)) {
            current = newGeneration();
            platform.runAside("millrace-producer-close", () -> {
                try {
                    old.producer.close();
                } finally {
                    old.closed.complete(null);
                }
            });
        }
    }

    /** One caller's records, which keep their order when the producer is replaced. */
    final class Sender {
        private volatile Generation used = current;

        @SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"}) // The callback gets the outcome.
        void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
            while (true) {
                Generation generation = current;
                if (generation != used) {
                    used.closed.join();
                    used = generation;
                }
                if (!generation.topics.contains(record.topic())) {
                    generation.topics.add(record.topic());
                }
                try {
                    generation.producer.send(record, callback);
                    return;
                } catch (KafkaException | IllegalStateException e) {
                    // A record for which send throws was not taken.
                    if (generation == current) {
                        throw e;
                    }
                }
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        current.producer.close(Duration.ofSeconds(5));
    }
}
