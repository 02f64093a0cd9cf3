package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes records until it is stopped. Record n has the key {@code k<n mod KEYS>} and the value {@code {"n":n}}. */
final class Traffic implements AutoCloseable {
    static final int KEYS = 120;

    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private final CompletableFuture<Long> sent = new CompletableFuture<>();
    private volatile boolean stopping;

    Traffic(Kafka kafka, String topic) {
        new Thread(() -> write(kafka, topic), "traffic").start();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of a failure.
    private void write(Kafka kafka, String topic) {
        long count = 0;
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.address()), new StringSerializer(), new StringSerializer())) {
            while (!stopping) {
                for (int key = 0; key < KEYS; key++) {
                    producer.send(
                            new ProducerRecord<>(topic, "k" + key, "{\"n\":" + count++ + "}"),
                            (written, problem) -> failure.compareAndSet(null, problem));
                }
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        } catch (RuntimeException e) {
            failure.set(e);
        }
        sent.complete(count);
    }

    /** Returns how many records there were, which is a multiple of the keys. Kafka has them all. */
    long stop() {
        close();
        assertThat(failure.get()).isNull();
        return sent.join();
    }

    @Override
    public void close() {
        stopping = true;
        sent.join();
    }
}
