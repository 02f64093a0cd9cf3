package io.millrace.bench.race;

import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Takes the committed records of one pass's sink, and sums them up to be compared with the right answer. */
public interface Check extends Consumer<ConsumerRecord<byte[], byte[]>> {
    Digest.Answer answer();
}
