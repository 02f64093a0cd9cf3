package io.millrace.bench.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.race.Engine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * The JVM of a consumer that only reads. Its arguments are the broker and a topic. For each line on standard input it
 * reads the whole topic, and says how many records there were.
 */
public final class ReaderProcess {
    static final String READ = "read ";

    private ReaderProcess() {}

    public static void main(String[] arguments) throws IOException {
        List<KafkaConsumer<byte[], byte[]>> consumers = IntStream.range(0, Engine.THREADS)
                .mapToObj(thread -> {
                    KafkaConsumer<byte[], byte[]> consumer = Broker.newConsumer(arguments[0]);
                    consumer.assign(Broker.partitions(arguments[1]).stream()
                            .filter(partition -> partition.partition() % Engine.THREADS == thread)
                            .toList());
                    return consumer;
                })
                .toList();
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        while (orders.readLine() != null) {
            List<CompletableFuture<Long>> counts = consumers.stream()
                    .map(consumer ->
                            CompletableFuture.supplyAsync(() -> readAll(consumer), work -> new Thread(work).start()))
                    .toList();
            System.out.println(
                    READ + counts.stream().mapToLong(CompletableFuture::join).sum());
        }
    }

    private static long readAll(KafkaConsumer<byte[], byte[]> consumer) {
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
        consumer.seekToBeginning(ends.keySet());
        long count = 0;
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            count += consumer.poll(Duration.ofMillis(50)).count();
        }
        return count;
    }
}
