package io.millrace.runtime.cluster;

import io.millrace.runtime.state.Database;
import io.millrace.runtime.wire.BatchProducer;
import io.millrace.runtime.wire.BlockConsumer;
import io.millrace.runtime.wire.KafkaBatchProducer;
import io.millrace.runtime.wire.KafkaBlockConsumer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * All that the code which runs tasks takes from outside: Kafka clients, the disk, clocks, threads and waiting. It must
 * get them nowhere else, because the fault simulation stands in here to run a whole cluster on one thread.
 */
public interface Platform {
    Platform REAL = new Platform() {};

    default <T> Consumer<T, T> consumer(Map<String, Object> settings, Deserializer<T> deserializer) {
        return new KafkaConsumer<>(settings, deserializer, deserializer);
    }

    default Producer<byte[], byte[]> producer(Map<String, Object> settings) {
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    default BlockConsumer blockConsumer(Map<String, Object> settings) {
        return new KafkaBlockConsumer(settings);
    }

    default BatchProducer batchProducer(Map<String, Object> settings) {
        return new KafkaBatchProducer(settings);
    }

    default Database database(Path directory, long memoryBytes, String clusterIdentity) {
        return new Database(directory, memoryBytes, clusterIdentity);
    }

    default Telemetry telemetry() {
        return Telemetry.OFF;
    }

    default long wallMillis() {
        return System.currentTimeMillis();
    }

    /** Never jumps, and means something only as a difference. */
    default long steadyMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    default void sleep(long millis) throws InterruptedException {
        Thread.sleep(millis);
    }

    /** Null if nothing comes in time. */
    default <T> @Nullable T take(BlockingQueue<T> queue, long millis) throws InterruptedException {
        return queue.poll(millis, TimeUnit.MILLISECONDS);
    }

    /** Has its steps taken until it is stopped. {@code onFatal} is told why, if it ends before. */
    default void start(ClientThread thread, java.util.function.Consumer<String> onFatal) {
        thread.start(onFatal);
    }

    /** Does work that may block for long on a thread of its own. */
    default void runAside(String name, Runnable work) {
        daemon(name, work).start();
    }

    default ScheduledExecutorService pool(String name, int threads) {
        return new ScheduledThreadPoolExecutor(threads, work -> daemon(name, work));
    }

    private static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }
}
