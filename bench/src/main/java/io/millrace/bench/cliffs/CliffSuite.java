package io.millrace.bench.cliffs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.bench.race.Cost;
import io.millrace.bench.race.Layout;
import io.millrace.bench.race.MillraceEngine;
import io.millrace.client.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Option;

/** Times each {@link Cliff} at two sizes on one server, to see whether time and memory grow faster than the job. */
public final class CliffSuite {
    private static final String PREFIX = "cliff-";
    private static final int RECORDS_PER_MILLISECOND = 100;
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final Pattern COUNT = Pattern.compile("\"N\":(\\d+)");

    /** Its part of the command line. */
    public static final class Options {
        @Option(names = "--cliffs", split = ",", paramLabel = "NAME", description = "Of ${COMPLETION-CANDIDATES}.")
        List<Cliff> cliffs = List.of(Cliff.values());
    }

    private final Checkout checkout;
    private final Options options;
    private final Report report;

    public CliffSuite(Checkout checkout, Options options, Report report) {
        this.checkout = checkout;
        this.options = options;
        this.report = report;
    }

    public void run() throws IOException, InterruptedException {
        var setup = new MillraceEngine.Setup(List.of(), "SHOW STREAMS;", Map.of("auto.offset.reset", "earliest"));
        try (Broker broker = new Broker(checkout);
                MillraceEngine server = new MillraceEngine(checkout, broker, Layout.USUAL, setup)) {
            report.line(
                    "Seconds at a tenth of the size and at all of it, their ratio, and the server's peak MB so far");
            for (Cliff cliff : options.cliffs) {
                double small = measure(broker, server, cliff.at(cliff.size / 10), 3);
                double large = measure(broker, server, cliff.at(cliff.size), 1);
                double peak = Cost.peakMegabytes(server.processes());
                report.metric("cliffs." + cliff.label() + ".seconds", large);
                report.metric("cliffs." + cliff.label() + ".growth", large / small);
                report.metric("cliffs.peak_megabytes", peak);
                report.line(
                        "%-10s %6.2f %6.2f %5.1f %,6.0f  %,d %s",
                        cliff.label(), small, large, large / small, peak, cliff.size, cliff.unit);
            }
        }
    }

    /** Returns the seconds of the last pass. Those before it are the warm-up. */
    private static double measure(Broker broker, MillraceEngine server, Shape shape, int passes)
            throws InterruptedException {
        String topic = PREFIX + UUID.randomUUID();
        fill(broker, topic, shape);
        server.execute("CREATE STREAM s (id BIGINT KEY, %s) WITH (kafka_topic='%s', value_format='JSON');"
                .formatted(shape.columns(), topic));
        double seconds = 0;
        for (int pass = 0; pass < passes; pass++) {
            seconds = time(broker, server, shape, topic);
        }
        server.execute("DROP STREAM s;");
        broker.deleteTopics(name -> name.startsWith(PREFIX));
        return seconds;
    }

    private static void fill(Broker broker, String topic, Shape shape) {
        broker.createTopic(topic, shape.partitions());
        long startMillis = System.currentTimeMillis() - shape.records() / RECORDS_PER_MILLISECOND;
        try (KafkaProducer<Long, byte[]> producer = broker.newProducer()) {
            for (int i = 0; i < shape.records(); i++) {
                var unused = producer.send( // The check of the result finds any loss.
                        new ProducerRecord<>(
                                topic,
                                null,
                                startMillis + i / RECORDS_PER_MILLISECOND,
                                shape.key().applyAsLong(i),
                                shape.json().apply(i).getBytes(UTF_8)));
            }
        }
    }

    /** From the first statement until every query has committed all its input. */
    private static double time(Broker broker, MillraceEngine server, Shape shape, String topic)
            throws InterruptedException {
        String kind = shape.isTable() ? "TABLE" : "STREAM";
        String sink = PREFIX + UUID.randomUUID() + "-";
        List<String> queries = new ArrayList<>();
        long startNanos = System.nanoTime();
        for (int i = 0; i < shape.queries(); i++) {
            queries.add(server.execute("CREATE %s r%d WITH (kafka_topic='%s') AS %s EMIT CHANGES;"
                            .formatted(kind, i, sink + i, shape.select()))
                    .at("/commandStatus/queryId")
                    .asText());
        }
        for (String query : queries) {
            while (server.finishNanos(query, Broker.partitions(topic, shape.partitions()))
                    .isEmpty()) {
                long nanos = System.nanoTime() - startNanos;
                if (nanos > LIMIT.toNanos()) {
                    throw new Failure(shape.select() + " did not finish in " + LIMIT.toSeconds() + " s.");
                }
                Thread.sleep(Math.max(40, Duration.ofNanos(nanos).toMillis() / 25));
            }
        }
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        for (int i = 0; i < shape.queries(); i++) {
            server.execute("TERMINATE %s; DROP %s r%d;".formatted(queries.get(i), kind, i));
            check(broker, shape, Broker.partitions(sink + i, shape.partitions()));
        }
        return seconds;
    }

    private static void check(Broker broker, Shape shape, List<TopicPartition> sink) {
        Map<ByteBuffer, Long> counts = new HashMap<>();
        broker.read(Map.of(), broker.ends(sink), record -> {
            Matcher count = COUNT.matcher(record.value() == null ? "" : new String(record.value(), UTF_8));
            counts.merge(
                    ByteBuffer.wrap(record.key()),
                    count.find() ? Long.parseLong(count.group(1)) : 0,
                    (old, next) -> shape.isTable() ? next : old + next);
        });
        long total = counts.values().stream().mapToLong(Long::longValue).sum();
        if (total != shape.total()) {
            throw new Failure(shape.select() + " counted " + total + " instead of " + shape.total() + ".");
        }
    }
}
