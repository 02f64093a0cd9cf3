package io.millrace.bench.core;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Session;
import io.millrace.runtime.registry.HttpTransport;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The real server with its default settings, driven by SQL over HTTP. */
final class MillraceEngine implements Engine {
    private static final Session FROM_THE_START = new Session(Map.of("auto.offset.reset", "earliest"), Map.of());
    private static final String SOURCES = """
            CREATE STREAM bids (
              auction BIGINT KEY, bidder BIGINT, price BIGINT, channel STRING, url STRING, dateTime BIGINT, extra STRING
            ) WITH (kafka_topic='%s', key_format='KAFKA', value_format='JSON');
            CREATE TABLE auctions (
              id BIGINT PRIMARY KEY, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT,
              dateTime BIGINT, expires BIGINT, seller BIGINT, category BIGINT, extra STRING
            ) WITH (kafka_topic='%s', key_format='KAFKA', value_format='JSON');""";

    private final TemporaryDirectory data;
    private final @Nullable AvroTopics avro;
    private final Child server;
    private final Client client;
    private String queryId = "";
    private String sinkKind = "";

    MillraceEngine(Checkout checkout, Broker broker, Input input) throws IOException, InterruptedException {
        data = new TemporaryDirectory(checkout.scratch("state"));
        ProcessBuilder command = checkout.millrace(
                "server",
                "--bootstrap-servers=" + broker.address(),
                "--data-dir=" + data.path(),
                "--port=0",
                "--pg-port=0",
                "--ext-dir=" + checkout.exampleExtension(),
                "--service-id=" + UUID.randomUUID(),
                "--workers=" + THREADS);
        avro = input.avro() ? new AvroTopics(input) : null;
        if (avro != null) {
            command.command().add("-D" + HttpTransport.URL + "=" + avro.url());
        }
        server = new Child("Millrace", command, checkout.scratch("millrace.log"));
        client = new Client(server.await("Millrace is listening on "));
        execute(SOURCES.replace("JSON", avro == null ? "JSON" : "AVRO")
                .formatted(input.bidsTopic(), input.auctionsTopic()));
    }

    @Override
    public void start(Workload workload, String sinkTopic) throws InterruptedException {
        sinkKind = workload.isTable() ? "TABLE" : "STREAM";
        queryId = execute("CREATE %s result WITH (kafka_topic='%s') AS %s EMIT CHANGES;"
                        .formatted(sinkKind, sinkTopic, workload.select()))
                .at("/commandStatus/queryId")
                .asText();
    }

    @Override
    public Map<TopicPartition, Long> committedOffsets() throws InterruptedException {
        JsonNode query = execute("EXPLAIN " + queryId + ";").path("queryDescription");
        if (!query.path("queryErrors").isEmpty()) {
            throw new Failure("Millrace's query failed: "
                    + query.at("/queryErrors/0/errorMessage").asText());
        }
        Map<TopicPartition, Long> committed = new HashMap<>();
        for (JsonNode task : query.path("tasksMetadata")) {
            for (JsonNode input : task.path("topicOffsets")) {
                JsonNode place = input.path("topicPartitionEntity");
                committed.merge(
                        new TopicPartition(
                                place.path("topic").asText(),
                                place.path("partition").asInt()),
                        Math.max(0, input.path("committedOffset").asLong()),
                        Math::min);
            }
        }
        return committed;
    }

    @Override
    public Duration cpuTime() {
        return server.cpuTime();
    }

    @Override
    public void stop() throws InterruptedException {
        execute("TERMINATE " + queryId + "; DROP " + sinkKind + " result;");
    }

    @Override
    public void close() throws IOException {
        server.close();
        data.close();
        if (avro != null) {
            avro.close();
        }
    }

    @Override
    public byte[] json(byte[] value) {
        return avro == null ? value : avro.toJson(value);
    }

    private JsonNode execute(String sql) throws InterruptedException {
        server.checkAlive();
        return client.execute(sql, FROM_THE_START).get(0);
    }
}
