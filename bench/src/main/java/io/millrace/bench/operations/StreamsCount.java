package io.millrace.bench.operations;

import io.millrace.bench.core.StreamsProcess;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Kafka Streams counting by key in its default store. The arguments are the broker, a state directory and two topics. */
final class StreamsCount {
    private StreamsCount() {}

    public static void main(String[] arguments) {
        Map<String, Object> settings = StreamsProcess.settings(arguments[0], arguments[1], "1000");
        settings.put(
                StreamsConfig.APPLICATION_ID_CONFIG,
                "recovery-" + ProcessHandle.current().parent().orElseThrow().pid());
        // With a cache of the core suite's size, so many keys overflow its heap.
        settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 32L << 20);
        // Otherwise a restart would wait 45 s for the dead process's session to end.
        settings.put(StreamsConfig.consumerPrefix("group.instance.id"), "only");
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(arguments[2], Consumed.with(Serdes.Long(), Serdes.ByteArray()))
                .groupByKey()
                .count()
                .toStream()
                .to(arguments[3], Produced.with(Serdes.Long(), Serdes.Long()));
        new KafkaStreams(builder.build(), new StreamsConfig(settings)).start();
    }
}
