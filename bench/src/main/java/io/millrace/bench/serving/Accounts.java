package io.millrace.bench.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.QueryResult;
import io.millrace.client.Session;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A real server with the table that is read: an aggregate of payments, which begins with one for each account. */
final class Accounts implements AutoCloseable {
    static final int REGIONS = 100;

    private static final String TOPICS = "serving-";
    private static final Session PATIENT =
            new Session(Map.of("auto.offset.reset", "earliest", "millrace.query.pull.wait.ms", "600000"), Map.of());

    final int keys;
    final Child server;
    final String url;
    final String pgUrl;
    final Client client;
    private final Broker broker;
    private final String topic = TOPICS + UUID.randomUUID();
    private final TemporaryDirectory data;
    private final KafkaProducer<Long, byte[]> producer;
    private long payments;

    Accounts(Checkout checkout, Broker broker, int keys) throws IOException, InterruptedException {
        this.keys = keys;
        this.broker = broker;
        broker.createTopic(topic);
        producer = broker.newProducer();
        for (long id = 0; id < keys; id++) {
            pay(id);
        }
        data = new TemporaryDirectory(checkout.scratch("state"));
        server = new Child(
                "Millrace",
                checkout.millrace(
                        "server",
                        "--bootstrap-servers=" + broker.address(),
                        "--data-dir=" + data.path(),
                        "--port=0",
                        "--pg-port=0",
                        "--service-id=" + topic),
                checkout.scratch("millrace.log"));
        url = server.await("Millrace is listening on ");
        pgUrl = server.await("  SQL    psql ");
        client = new Client(url);
        client.execute("""
                CREATE STREAM payments (id BIGINT KEY, region INT, amount BIGINT)
                  WITH (kafka_topic='%1$s', value_format='JSON');
                CREATE TABLE accounts WITH (kafka_topic='%1$s-accounts') AS
                  SELECT id, MAX(region) AS region, COUNT(*) AS payments, SUM(amount) AS balance
                  FROM payments GROUP BY id;""".formatted(topic), PATIENT);
        checkAllPaid();
    }

    static long region(long id) {
        return id % REGIONS;
    }

    static long amount(long id) {
        return id % 997;
    }

    void pay(long id) {
        String json = "{\"region\":" + region(id) + ",\"amount\":" + amount(id) + "}";
        var unused = producer.send(new ProducerRecord<>(topic, id, json.getBytes(UTF_8))); // The count finds any loss.
        payments++;
    }

    /** Without this, payments wait for others to fill their batch. */
    void sendPayments() {
        producer.flush();
    }

    /** Waits until the table has every payment, and returns how long that took. */
    Duration checkAllPaid() throws InterruptedException {
        long began = System.nanoTime();
        producer.flush();
        rows("SELECT id FROM accounts WHERE id = 0;", PATIENT);
        Duration waited = Duration.ofNanos(System.nanoTime() - began);
        long counted = rows("SELECT payments FROM accounts;", PATIENT).stream()
                .mapToLong(row -> row.get(0).asLong())
                .sum();
        if (counted != payments) {
            throw new Failure("The table counts " + counted + " payments of " + payments + ".");
        }
        return waited;
    }

    List<List<JsonNode>> rows(String sql, Session session) throws InterruptedException {
        List<List<JsonNode>> rows = new ArrayList<>();
        try (QueryResult result = client.query(sql, session)) {
            for (QueryResult.Row row = result.rows().next();
                    row != null;
                    row = result.rows().next()) {
                rows.add(row.values());
            }
        }
        return rows;
    }

    /** The statements that give PostgreSQL the table as it was loaded. */
    String asPostgresTable() {
        return """
                CREATE TABLE accounts (id bigint PRIMARY KEY, region int, payments bigint, balance bigint);
                INSERT INTO accounts SELECT id, id %% %d, 1, id %% 997 FROM generate_series(0, %d) id;
                VACUUM ANALYZE accounts;""".formatted(REGIONS, keys - 1);
    }

    @Override
    public void close() throws IOException {
        producer.close();
        server.close();
        data.close();
        broker.deleteTopics(name -> name.contains(TOPICS));
    }
}
