package io.millrace.bench.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Pace;
import io.millrace.bench.harness.Percentiles;
import io.millrace.bench.harness.Report;
import io.millrace.client.Failure;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Many aggregates over one topic on one node: what they cost to create and to keep, and how promptly they answer. */
record ManyQueries(Checkout checkout, Broker broker, int queries, Report report) {
    private static final int KEYS = 100;
    private static final int PER_SECOND = 1_000;
    /** On two cores, compiling the server and the broker takes most of one for the first 25 s. */
    private static final int WARM_UP_SECONDS = 40;

    private static final int TIMED_SECONDS = 20;
    private static final Duration SETTLING = Duration.ofSeconds(10);
    private static final Duration IDLE = Duration.ofSeconds(20);
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final byte[] VALUE = "{\"v\":1}".getBytes(UTF_8);

    void run() throws IOException, InterruptedException {
        broker.createTopic("events");
        try (TemporaryDirectory data = new TemporaryDirectory(checkout.scratch("state"));
                Server server = new Server(checkout, Server.command(checkout, broker, data.path(), "2g"))) {
            server.execute(
                    "CREATE STREAM events (k BIGINT KEY, v BIGINT) WITH (kafka_topic='events', value_format='JSON');");
            double createSeconds = create(server, 0, 1);
            Thread.sleep(SETTLING.toMillis());
            long threadsWithOne = server.process().status("Threads");
            createSeconds += create(server, 1, queries);
            Duration cpu = server.process().cpuTime();
            Percentiles latencies = load();
            double busyCores =
                    server.process().cpuTime().minus(cpu).toMillis() / 1e3 / (WARM_UP_SECONDS + TIMED_SECONDS);
            long threads = server.process().status("Threads");
            Thread.sleep(SETTLING.toMillis());
            cpu = server.process().cpuTime();
            Thread.sleep(IDLE.toMillis());
            double idleCores = (double) server.process().cpuTime().minus(cpu).toMillis() / IDLE.toMillis();

            report.metric("operations.queries200.create_seconds", createSeconds);
            report.metric("operations.queries200.thread_growth", (double) threads / threadsWithOne);
            report.metric("operations.queries200.idle_cores", idleCores);
            report.metric("operations.queries200.p99_seconds", latencies.millis(0.99) / 1e3);
            report.line(
                    "%d queries: created in %.1f s; %d threads, and %d with one query; %.3f cores when idle",
                    queries, createSeconds, threads, threadsWithOne, idleCores);
            report.line(
                    "At %,d records a second: %.2f cores; committed after %.2f s, and 99%% within %.2f s",
                    PER_SECOND, busyCores, latencies.millis(0.5) / 1e3, latencies.millis(0.99) / 1e3);
        }
    }

    /** One request each. Query q adds q + 1 for every record, so no two are alike. */
    private static double create(Server server, int from, int to) throws InterruptedException {
        long began = System.nanoTime();
        for (int query = from; query < to; query++) {
            server.execute("CREATE TABLE q" + query + " WITH (value_format='KAFKA') AS SELECT k, SUM(v + " + query
                    + ") AS total FROM events GROUP BY k;");
        }
        return (System.nanoTime() - began) / 1e9;
    }

    /** Times every record in every query, from when it was due to be sent until a committed total includes it. */
    private Percentiles load() {
        long first = (long) WARM_UP_SECONDS * PER_SECOND;
        long end = first + (long) TIMED_SECONDS * PER_SECOND;
        long[][] counted = new long[queries][KEYS];
        Percentiles latencies = new Percentiles();
        try (KafkaConsumer<byte[], byte[]> consumer = sinkReader();
                KafkaProducer<Long, byte[]> producer = broker.newProducer();
                Pace pace = new Pace(PER_SECOND, turn -> {
                    if (turn < end) {
                        var unused = producer.send(new ProducerRecord<>("events", turn % KEYS, VALUE));
                    }
                })) {
            while (latencies.count() < (end - first) * queries) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(100));
                long now = System.nanoTime();
                if (now - pace.dueNanos(end) > LIMIT.toNanos()) {
                    throw new Failure("Some records never showed in the totals.");
                }
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    int query = Integer.parseInt(record.topic().substring(1));
                    int key = (int) ByteBuffer.wrap(record.key()).getLong();
                    long total = ByteBuffer.wrap(record.value()).getLong();
                    long count = total / (query + 1);
                    if (total % (query + 1) != 0 || count <= counted[query][key] || count > end / KEYS) {
                        throw new Failure(record.topic() + " has the wrong total " + total + " for key " + key + ".");
                    }
                    for (long turn = Math.max(first, counted[query][key] * KEYS) + key;
                            turn < count * KEYS;
                            turn += KEYS) {
                        latencies.add(now - pace.dueNanos(turn));
                    }
                    counted[query][key] = count;
                }
            }
        }
        return latencies;
    }

    private KafkaConsumer<byte[], byte[]> sinkReader() {
        KafkaConsumer<byte[], byte[]> consumer = broker.newConsumer();
        consumer.assign(IntStream.range(0, queries)
                .boxed()
                .flatMap(query -> Broker.partitions("Q" + query).stream())
                .toList());
        return consumer;
    }
}
