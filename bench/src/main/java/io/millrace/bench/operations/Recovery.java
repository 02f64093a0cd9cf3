package io.millrace.bench.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.bench.harness.Report;
import io.millrace.bench.harness.Shuffle;
import io.millrace.bench.harness.Spread;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** From {@code kill -9} until new input has been counted on top of the old, with the disk intact and with it empty. */
record Recovery(Checkout checkout, Broker broker, int keys, Report report) {
    private static final int PASSES = 3;

    /** Enough to reach every partition. */
    private static final int PROBES = 100;

    private static final byte[] VALUE = "{\"v\":1}".getBytes(UTF_8);

    private record Times(Spread restart, Spread restore) {}

    void run() throws IOException, InterruptedException {
        Times millrace;
        Times streams;
        try (TemporaryDirectory data = new TemporaryDirectory(checkout.scratch("state"))) {
            ProcessBuilder command = Server.command(checkout, broker, data.path(), "2g");
            command.command().add("-Dmillrace.node.id=only"); // As the peer has.
            Counts counts = fill("millrace");
            try (Server server = new Server(checkout, command)) {
                server.execute("""
                        CREATE STREAM events (k BIGINT KEY, v INT) WITH (kafka_topic='millrace-in', value_format='JSON');
                        CREATE TABLE counts WITH (kafka_topic='millrace-out', value_format='KAFKA')
                          AS SELECT k, COUNT(*) AS n FROM events GROUP BY k;""");
                millrace = measure("millrace", server.process(), command, data, counts);
            }
        }
        try (TemporaryDirectory data = new TemporaryDirectory(checkout.scratch("state"))) {
            ProcessBuilder command = Child.java(
                    StreamsCount.class, broker.address(), data.path().toString(), "streams-in", "streams-out");
            Counts counts = fill("streams");
            try (Child first = new Child("streams", command, checkout.scratch("streams.log"))) {
                streams = measure("streams", first, command, data, counts);
            }
        }
        report.line("Seconds from kill -9 to a right answer, with %,d keys", keys);
        record("restart", millrace.restart, streams.restart);
        record("restore", millrace.restore, streams.restore);
    }

    private Counts fill(String engine) {
        broker.createTopic(engine + "-in");
        broker.createTopic(engine + "-out");
        Counts counts = new Counts(broker, engine + "-out", keys);
        try (KafkaProducer<Long, byte[]> producer = broker.newProducer()) {
            Shuffle order = new Shuffle(keys);
            LongStream.range(0, keys).forEach(i -> send(producer, engine, order.at(i), counts));
        }
        return counts;
    }

    private static void send(KafkaProducer<Long, byte[]> producer, String engine, long key, Counts counts) {
        counts.expect(key);
        var unused = producer.send(new ProducerRecord<>(engine + "-in", key, VALUE));
    }

    private Times measure(String engine, Child first, ProcessBuilder command, TemporaryDirectory data, Counts counts)
            throws IOException, InterruptedException {
        counts.await(first);
        Random random = new Random(1);
        List<Double> seconds = new ArrayList<>();
        Child process = first;
        try (KafkaProducer<Long, byte[]> producer = broker.newProducer()) {
            for (int pass = 0; pass < 2 * PASSES; pass++) {
                process.kill();
                if (pass >= PASSES) {
                    data.close();
                }
                long began = System.nanoTime();
                process = new Child(engine, command, checkout.scratch(engine + ".log"));
                random.longs(PROBES, 0, keys).forEach(key -> send(producer, engine, key, counts));
                counts.await(process);
                seconds.add((System.nanoTime() - began) / 1e9);
                System.err.printf(
                        Locale.ROOT,
                        "%s on %s: %.1f s, %.1f s of CPU%n",
                        pass < PASSES ? "restart" : "restore",
                        engine,
                        seconds.get(pass),
                        process.cpuTime().toMillis() / 1e3);
            }
        } finally {
            process.kill();
        }
        return new Times(Spread.of(seconds.subList(0, PASSES)), Spread.of(seconds.subList(PASSES, 2 * PASSES)));
    }

    private void record(String name, Spread millrace, Spread streams) {
        report.metric("operations." + name + ".millrace.median_seconds", millrace.median());
        report.metric("operations." + name + ".streams.median_seconds", streams.median());
        report.metric("operations." + name + ".vs_streams", streams.median() / millrace.median());
        report.line(
                "%-8s millrace %.1f (%.1f to %.1f), streams %.1f (%.1f to %.1f): %.2f x as fast",
                name,
                millrace.median(),
                millrace.min(),
                millrace.max(),
                streams.median(),
                streams.min(),
                streams.max(),
                streams.median() / millrace.median());
    }
}
