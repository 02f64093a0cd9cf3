package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.race.Engine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;

/**
 * Kafka Streams' JVM. Its arguments are the broker, a state directory, the commit interval, and the topics of bids and
 * auctions. A line {@code WORKLOAD APPLICATION_ID SINK_TOPIC} on standard input starts a query, and the next ends it.
 */
public final class StreamsProcess {
    static final String RUNNING = "running";
    static final String STOPPED = "stopped";

    private static final long CACHE_BYTES = 256L << 20;

    private StreamsProcess() {}

    /** Kafka Streams at its best, and exactly-once. */
    public static Map<String, Object> settings(String broker, String stateDirectory, String commitMillis) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory);
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, commitMillis);
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, Engine.THREADS);
        settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, CACHE_BYTES);
        // Flushing so large a cache on a busy machine can outlast the default, and an abort would wipe the state.
        settings.put(StreamsConfig.producerPrefix("transaction.timeout.ms"), 120_000);
        Broker.PRODUCER_SETTINGS.forEach((name, value) -> settings.put(StreamsConfig.producerPrefix(name), value));
        Broker.CONSUMER_SETTINGS.forEach((name, value) -> settings.put(StreamsConfig.consumerPrefix(name), value));
        return settings;
    }

    public static void main(String[] arguments) throws IOException {
        Map<String, Object> settings = settings(arguments[0], arguments[1], arguments[2]);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            String[] words = order.split(" ", -1);
            settings.put(StreamsConfig.APPLICATION_ID_CONFIG, words[1]);
            Topology topology = StreamsTopology.of(Workload.valueOf(words[0]), arguments[3], arguments[4], words[2]);
            KafkaStreams streams = new KafkaStreams(topology, new StreamsConfig(settings));
            streams.setStateListener((state, previous) -> {
                if (state == KafkaStreams.State.RUNNING) {
                    System.out.println(RUNNING);
                } else if (state == KafkaStreams.State.ERROR) {
                    Runtime.getRuntime().halt(1); // The cause is in the log.
                }
            });
            try (streams) {
                streams.start();
                orders.readLine();
            }
            streams.cleanUp();
            System.out.println(STOPPED);
        }
    }
}
