package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Pace;
import io.millrace.bench.harness.Percentiles;
import io.millrace.bench.harness.Report;
import io.millrace.bench.race.Engine;
import io.millrace.bench.race.Layout;
import io.millrace.bench.race.MillraceEngine;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;

/**
 * The time from sending a bid until a reader of committed records sees the aggregate that counts it, on light input.
 * The query is {@link Workload#WINDOW}. Each bid is for an auction of its own, so its number is the key of its result.
 */
public final class LatencyRace {
    private static final int BIDS_PER_SECOND = 1_000;
    private static final int STREAMS_COMMIT_MILLIS = 100;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Checkout checkout;
    private final Broker broker;
    private final long untimed;
    private final long bids;
    private final Input input = Input.recent(0);

    public LatencyRace(Checkout checkout, Broker broker, Duration warmUp, Duration timed) {
        this.checkout = checkout;
        this.broker = broker;
        this.untimed = warmUp.toSeconds() * BIDS_PER_SECOND;
        this.bids = untimed + timed.toSeconds() * BIDS_PER_SECOND;
    }

    public void run(Report report) throws IOException, InterruptedException {
        Map<Engine.Kind, Double> medians = new EnumMap<>(Engine.Kind.class);
        for (Engine.Kind kind : List.of(Engine.Kind.MILLRACE, Engine.Kind.STREAMS)) {
            Set<String> before = new HashSet<>(broker.topics());
            before.removeAll(List.of(input.bidsTopic(), input.auctionsTopic()));
            broker.deleteTopics(topic -> !before.contains(topic));
            broker.createTopic(input.bidsTopic());
            broker.createTopic(input.auctionsTopic());
            String name = kind.label();
            try (Engine engine = kind == Engine.Kind.MILLRACE
                    ? new MillraceEngine(checkout, broker, Layout.USUAL, input.setup(checkout))
                    : new StreamsEngine(checkout, broker, input, STREAMS_COMMIT_MILLIS)) {
                String sink = "latency-" + UUID.randomUUID();
                engine.start(Workload.WINDOW.job(input), sink);
                Percentiles times = measure(sink);
                medians.put(kind, times.millis(0.5));
                report.metric("serving.latency." + name + ".median_ms", times.millis(0.5));
                report.line(
                        "Input to committed aggregate, %-8s median %.0f ms, p99 %.0f ms",
                        name, times.millis(0.5), times.millis(0.99));
            }
            broker.deleteTopics(topic -> !before.contains(topic));
        }
        double ratio = Objects.requireNonNull(medians.get(Engine.Kind.STREAMS))
                / Objects.requireNonNull(medians.get(Engine.Kind.MILLRACE));
        report.metric("serving.latency.vs_streams", ratio);
        report.line("Millrace is %.1f times as prompt", ratio);
    }

    private Percentiles measure(String sink) {
        Map<String, Object> reading = Map.of(
                "bootstrap.servers",
                broker.address(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest");
        Map<String, Object> writing = Map.of("bootstrap.servers", broker.address(), "linger.ms", 0);
        Percentiles times = new Percentiles();
        BitSet seen = new BitSet();
        try (var producer = new KafkaProducer<>(writing, new LongSerializer(), new ByteArraySerializer());
                var consumer = new KafkaConsumer<>(reading, new ByteArrayDeserializer(), new ByteArrayDeserializer());
                Pace pace = new Pace(BIDS_PER_SECOND, number -> {
                    var unused = producer.send(new ProducerRecord<>(
                            input.bidsTopic(), number, input.events().bidJson(number)));
                })) {
            consumer.assign(Broker.partitions(sink));
            while (seen.nextClearBit(0) < bids) {
                if (System.nanoTime() - pace.dueNanos(bids) > PATIENCE.toNanos()) {
                    throw new Failure("The result of bid " + seen.nextClearBit(0) + " never came.");
                }
                for (ConsumerRecord<byte[], byte[]> result : consumer.poll(Duration.ofMillis(100))) {
                    int number = (int) ByteBuffer.wrap(result.key()).getLong();
                    String totals = new String(result.value(), StandardCharsets.UTF_8);
                    if (seen.get(number)
                            || !totals.startsWith("{\"N\":1,\"TOTAL\":"
                                    + input.events().bid(number).price() + ",")) {
                        throw new Failure("Bid " + number + " has a wrong or a second result: " + totals);
                    }
                    seen.set(number);
                    if (number >= untimed && number < bids) {
                        times.add(System.nanoTime() - pace.dueNanos(number));
                    }
                }
            }
        }
        return times;
    }
}
