package io.millrace.bench.failover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.QueryResult;
import io.millrace.client.Session;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A new cluster of two real nodes that keep one table. All requests go to the first. */
final class Pair implements AutoCloseable {
    private static final Session FROM_THE_START = new Session(Map.of("auto.offset.reset", "earliest"), Map.of());
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** A scan returns one row in so many, so that its time is the server's and not the client's. */
    private static final int SAMPLE = 1_000;

    /** Under load a query, and a standby, are always a little behind. */
    private static final long CAUGHT_UP = 5_000;

    private final TemporaryDirectory data;
    private final Child first;
    private final Child second;
    private final Client client;
    private final boolean standbys;
    private int keys;

    Pair(Checkout checkout, Broker broker, boolean standbys) throws IOException {
        this.standbys = standbys;
        data = new TemporaryDirectory(checkout.scratch("state"));
        String service = UUID.randomUUID().toString();
        first = start(checkout, broker, service, "first");
        second = start(checkout, broker, service, "second");
        client = new Client(first.await("Millrace is listening on "));
        second.await("Millrace is listening on ");
    }

    private Child start(Checkout checkout, Broker broker, String service, String name) throws IOException {
        ProcessBuilder command = checkout.millrace(
                "server",
                "--bootstrap-servers=" + broker.address(),
                "--data-dir=" + data.path().resolve(name),
                "--port=0",
                "--pg-port=0",
                "--service-id=" + service);
        if (standbys) {
            command.command()
                    .addAll(List.of("-Dnum.standby.replicas=1", "-Dksql.query.pull.enable.standby.reads=true"));
        }
        return new Child("The " + name + " node", command, checkout.scratch(name + ".log"));
    }

    Child second() {
        return second;
    }

    /** Returns once each node has half of the table, and any standby has the rest. */
    void build(String topic, int keys) throws IOException, InterruptedException {
        this.keys = keys;
        client.execute("""
                CREATE STREAM events (k BIGINT KEY, v INT) WITH (kafka_topic='%s', value_format='JSON', partitioner='murmur2');
                CREATE TABLE counts AS SELECT k, COUNT(*) AS n FROM events GROUP BY k;""".formatted(topic), FROM_THE_START);
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        while (!isSettled()) {
            first.checkAlive();
            second.checkAlive();
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new Failure("The two nodes never settled with half of the table each.");
            }
            Thread.sleep(250);
        }
        checkWholeTable();
        scan();
        lookUp(0);
    }

    private boolean isSettled() throws IOException, InterruptedException {
        JsonNode query =
                client.execute("SHOW QUERIES EXTENDED;", Session.EMPTY).get(0).at("/queryDescriptions/0");
        return query.path("nodes").size() == 2
                && query.path("nodes").valueStream().distinct().count() == 1
                && query.path("lag").asLong(CAUGHT_UP) < CAUGHT_UP
                && (!standbys || standbyLags().allMatch(lag -> lag.asLong() < CAUGHT_UP));
    }

    private Stream<JsonNode> standbyLags() throws IOException {
        try (InputStream status =
                URI.create(client.url() + "/clusterStatus").toURL().openStream()) {
            return new ObjectMapper().readTree(status).findValues("offsetLag").stream();
        }
    }

    void checkWholeTable() throws InterruptedException {
        expect(keys, "SELECT k FROM counts;");
    }

    void scan() throws InterruptedException {
        expect((keys + SAMPLE - 1) / SAMPLE, "SELECT k FROM counts WHERE k % " + SAMPLE + " = 0;");
    }

    void lookUp(long turn) throws InterruptedException {
        expect(1, "SELECT k FROM counts WHERE k = " + turn % keys + ";");
    }

    private void expect(int count, String sql) throws InterruptedException {
        BitSet seen = new BitSet();
        int rows = 0;
        try (QueryResult result = client.query(sql, Session.EMPTY)) {
            for (var row = result.rows().next();
                    row != null;
                    row = result.rows().next()) {
                seen.set(row.values().get(0).asInt());
                rows++;
            }
        }
        if (rows != count || seen.cardinality() != count) {
            throw new Failure(
                    sql + " gave " + rows + " rows of " + seen.cardinality() + " keys, and not " + count + ".");
        }
    }

    @Override
    public void close() throws IOException {
        first.kill();
        second.kill();
        data.close();
    }
}
