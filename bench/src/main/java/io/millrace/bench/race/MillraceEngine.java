package io.millrace.bench.race;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Session;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Real servers with their default settings, driven by SQL over HTTP. */
public final class MillraceEngine implements SqlEngine {
    private static final String LISTENING = "Millrace is listening on ";

    /** What a suite adds to each server's command line, the statements that declare its sources, and their settings. */
    public record Setup(List<String> flags, String sources, Map<String, String> settings) {}

    private final Broker broker;
    private final Session session;
    private final TemporaryDirectory data;
    private final List<Child> servers = new ArrayList<>();
    private final Client client;
    private @Nullable Job job;
    private @Nullable Sink sink;
    private String queryId = "";

    public MillraceEngine(Checkout checkout, Broker broker, Layout layout, Setup setup)
            throws IOException, InterruptedException {
        this.broker = broker;
        session = new Session(setup.settings(), Map.of());
        data = new TemporaryDirectory(checkout.scratch("state"));
        String service = UUID.randomUUID().toString();
        for (int node = 1; node <= layout.nodes(); node++) {
            String name = node == 1 ? "millrace" : "millrace" + node;
            ProcessBuilder command = checkout.millrace(
                    "server",
                    "--bootstrap-servers=" + broker.address(),
                    "--data-dir=" + data.path().resolve(name),
                    "--port=0",
                    "--pg-port=0",
                    "--service-id=" + service,
                    "--workers=" + layout.workers());
            command.command().addAll(setup.flags());
            servers.add(new Child("Millrace", command, checkout.scratch(name + ".log")));
        }
        client = new Client(servers.get(0).await(LISTENING));
        for (Child other : servers.subList(1, servers.size())) {
            other.await(LISTENING);
        }
        execute(setup.sources());
    }

    @Override
    public void start(Job job, String sinkTopic) throws InterruptedException {
        this.job = job;
        queryId = execute("CREATE %s result WITH (kafka_topic='%s') AS %s EMIT CHANGES;"
                        .formatted(kind(), sinkTopic, job.select()))
                .at("/commandStatus/queryId")
                .asText();
    }

    @Override
    public OptionalLong finishNanos() throws InterruptedException {
        return finishNanos(queryId, Objects.requireNonNull(job).partitions());
    }

    /** The same for any query that reads these partitions. */
    public OptionalLong finishNanos(String id, List<TopicPartition> sources) throws InterruptedException {
        JsonNode query = execute("EXPLAIN " + id + ";").path("queryDescription");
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
        OptionalLong finish = Pass.finishNanos(broker, sources, committed);
        if (finish.isPresent() && query.path("nodes").size() != servers.size()) {
            throw new Failure("The query ran on " + query.path("nodes") + ", not on " + servers.size() + " nodes.");
        }
        return finish;
    }

    @Override
    public void stop() throws InterruptedException {
        servers.forEach(Child::checkAlive);
        if (queryId.isEmpty()) {
            return;
        }
        JsonNode result = execute("DESCRIBE result;").path("sourceDescription");
        sink = new Sink(
                Objects.requireNonNull(job).isTable(),
                result.path("fields")
                        .valueStream()
                        .filter(field -> field.path("type").asText().equals("KEY"))
                        .map(field -> field.path("name").asText())
                        .toList(),
                result.path("keyFormat").asText().equals("JSON"),
                switch (result.path("windowType").asText("")) {
                    case "" -> 0;
                    case "SESSION" -> 2 * Long.BYTES;
                    default -> Long.BYTES;
                });
        execute("TERMINATE " + queryId + "; DROP " + kind() + " result;");
        queryId = "";
    }

    @Override
    public Sink sink() {
        return Objects.requireNonNull(sink);
    }

    @Override
    public List<Child> processes() {
        return servers;
    }

    @Override
    public void close() throws IOException {
        servers.forEach(Child::close);
        data.close();
    }

    private String kind() {
        return Objects.requireNonNull(job).isTable() ? "TABLE" : "STREAM";
    }

    /** Returns the entity of the first statement. */
    public JsonNode execute(String sql) throws InterruptedException {
        servers.forEach(Child::checkAlive);
        return client.execute(sql, session).get(0);
    }
}
