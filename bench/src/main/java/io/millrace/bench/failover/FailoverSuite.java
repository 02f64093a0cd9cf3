package io.millrace.bench.failover;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Pace;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Shuffle;
import io.millrace.bench.harness.Spread;
import io.millrace.client.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import picocli.CommandLine.Option;

/** How long a table cannot be read when one of its two nodes goes away under load. */
public record FailoverSuite(Checkout checkout, Options options, Report report) {
    private static final String TOPIC = "failover";
    private static final byte[] VALUE = "{\"v\":1}".getBytes(UTF_8);
    private static final int RECORDS_PER_SECOND = 1_000;

    /** Ways to run less than the whole suite. */
    public static final class Options {
        @Option(names = "--failover-keys", paramLabel = "N", description = "In the table (${DEFAULT-VALUE}).")
        int keys = 1_000_000;

        @Option(names = "--failover-passes", paramLabel = "N", description = "Of each case (${DEFAULT-VALUE}).")
        int passes = 3;
    }

    private interface Case {
        /** In seconds. */
        double measure(Pair nodes) throws InterruptedException;
    }

    public void run() throws IOException, InterruptedException {
        if (options.keys < 1 || options.passes < 1) {
            throw new Failure("--failover-keys and --failover-passes must be at least 1.");
        }
        try (Broker broker = new Broker(checkout);
                KafkaProducer<Long, byte[]> producer = broker.newProducer()) {
            broker.deleteTopics(topic -> true);
            broker.createTopic(TOPIC);
            Shuffle order = new Shuffle(options.keys);
            LongConsumer send = turn -> {
                var unused = producer.send(new ProducerRecord<>(TOPIC, order.at(turn), VALUE));
            };
            LongStream.range(0, options.keys).forEach(send);
            producer.flush();
            report.line("Seconds without an answer when one of two nodes goes, with %,d keys", options.keys);
            try (Pace load = new Pace(RECORDS_PER_SECOND, send)) {
                measure(broker, "kill", false, FailoverSuite::killAndScan);
                measure(broker, "kill_with_standbys", true, FailoverSuite::killAndScan);
                measure(broker, "hand_over", false, FailoverSuite::stopAndLookUp);
            }
            broker.deleteTopics(topic -> true);
        }
    }

    /** Each pass has a new cluster, so that the survivor has no copy left from an earlier one. */
    private void measure(Broker broker, String name, boolean standbys, Case which)
            throws IOException, InterruptedException {
        List<Double> seconds = new ArrayList<>();
        for (int pass = 0; pass < options.passes; pass++) {
            try (Pair nodes = new Pair(checkout, broker, standbys)) {
                nodes.build(TOPIC, options.keys);
                seconds.add(which.measure(nodes));
                nodes.checkWholeTable();
            }
            broker.deleteTopics(topic -> !topic.equals(TOPIC));
            System.err.printf(Locale.ROOT, "%s: %.2f s%n", name, seconds.get(pass));
        }
        Spread spread = Spread.of(seconds);
        report.metric("failover." + name + ".median_seconds", spread.median());
        report.metric("failover." + name + ".max_seconds", spread.max());
        report.line("%-20s %6.2f (%.2f to %.2f)", name, spread.median(), spread.min(), spread.max());
    }

    /** Until one query has read every row of the table. */
    private static double killAndScan(Pair nodes) throws InterruptedException {
        long began = System.nanoTime();
        nodes.second().kill();
        nodes.scan();
        return (System.nanoTime() - began) / 1e9;
    }

    /** The slowest lookup from SIGTERM until the node has ended. */
    private static double stopAndLookUp(Pair nodes) throws InterruptedException {
        CompletableFuture<Void> stopping = CompletableFuture.runAsync(nodes.second()::close);
        long slowestNanos = 0;
        for (long turn = 0; !stopping.isDone(); turn++) {
            long began = System.nanoTime();
            nodes.lookUp(turn);
            slowestNanos = Math.max(slowestNanos, System.nanoTime() - began);
            Thread.sleep(5);
        }
        return slowestNanos / 1e9;
    }
}
