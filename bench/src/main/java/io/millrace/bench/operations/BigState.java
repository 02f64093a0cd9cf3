package io.millrace.bench.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Report;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.util.Base64;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Peak memory while a node with a budget of 1 GB builds a much larger table, and updates it at random. */
record BigState(Checkout checkout, Broker broker, int keys, Report report) {
    private static final long BUDGET_KIBIBYTES = 1 << 20;

    /** Random, and 1,024 characters once encoded. */
    private static final int PAYLOAD_BYTES = 768;

    void run() throws IOException, InterruptedException {
        broker.createTopic("documents");
        broker.createTopic("versions");
        Counts counts = new Counts(broker, "versions", keys);
        Random random = new Random(1);
        try (TemporaryDirectory data = new TemporaryDirectory(checkout.scratch("state"));
                Server server = new Server(checkout, Server.command(checkout, broker, data.path(), "1g"))) {
            // The second term is 0. It makes the state keep the text, and spares the sink a copy.
            server.execute("""
                    CREATE STREAM documents (k BIGINT KEY, body STRING) WITH (kafka_topic='documents', value_format='JSON');
                    CREATE TABLE versions WITH (kafka_topic='versions', value_format='KAFKA') AS
                      SELECT k, COUNT(*) + (LEN(LATEST_BY_OFFSET(body)) - 1024) AS n FROM documents GROUP BY k;""");
            write(LongStream.range(0, keys), random, counts);
            counts.await(server.process());
            long began = System.nanoTime();
            int updates = keys / 5;
            write(new Random(2).longs(updates, 0, keys), random, counts);
            counts.await(server.process());
            double rate = updates / ((System.nanoTime() - began) / 1e9);
            double share = (double) server.process().status("VmHWM") / BUDGET_KIBIBYTES;
            double gibibytes = (double) keys * 1024 / (1 << 30);
            report.metric("operations.big_state.rss_over_budget", share);
            report.metric("operations.big_state.updates_per_second", rate);
            report.line(
                    "%.2f GiB of state under a budget of 1 GiB: peak RSS %.2f of it, %,.0f random updates a second",
                    gibibytes, share, rate);
        }
    }

    private void write(LongStream sequence, Random random, Counts counts) {
        byte[] payload = new byte[PAYLOAD_BYTES];
        try (KafkaProducer<Long, byte[]> producer = broker.newProducer()) {
            sequence.forEach(key -> {
                random.nextBytes(payload);
                counts.expect(key);
                String value = "{\"body\":\"" + Base64.getEncoder().encodeToString(payload) + "\"}";
                var unused = producer.send(new ProducerRecord<>("documents", key, value.getBytes(UTF_8)));
            });
        }
    }
}
