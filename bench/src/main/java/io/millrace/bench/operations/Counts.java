package io.millrace.bench.operations;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Child;
import io.millrace.client.Failure;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Follows the committed output of a count by key, whose keys and values are both BIGINT. */
final class Counts {
    private static final Duration SILENCE_LIMIT = Duration.ofMinutes(10);

    private final Broker broker;
    private final List<TopicPartition> partitions;
    private final int[] expected;
    private final int[] committed;
    private Map<TopicPartition, Long> read = Map.of();
    private long outstanding;

    Counts(Broker broker, String topic, int keys) {
        this.broker = broker;
        this.partitions = Broker.partitions(topic);
        this.expected = new int[keys];
        this.committed = new int[keys];
    }

    /** To be called for each input record. */
    void expect(long key) {
        expected[(int) key]++;
        outstanding++;
    }

    /** Until every key's committed count is right. */
    void await(Child engine) throws InterruptedException {
        long heardNanos = System.nanoTime();
        while (outstanding > 0) {
            engine.checkAlive();
            Map<TopicPartition, Long> ends = broker.stableEnds(partitions);
            if (!ends.equals(read)) {
                broker.read(read, ends, this::take);
                read = ends;
                heardNanos = System.nanoTime();
            } else if (System.nanoTime() - heardNanos > SILENCE_LIMIT.toNanos()) {
                throw new Failure(outstanding + " records never showed in the counts.");
            } else {
                Thread.sleep(25);
            }
        }
    }

    private void take(ConsumerRecord<byte[], byte[]> record) {
        int key = (int) ByteBuffer.wrap(record.key()).getLong();
        long count = ByteBuffer.wrap(record.value()).getLong();
        if (count <= committed[key] || count > expected[key]) {
            throw new Failure("Key " + key + " has the count " + count + " instead of " + expected[key] + ".");
        }
        outstanding -= count - committed[key];
        committed[key] = (int) count;
    }
}
