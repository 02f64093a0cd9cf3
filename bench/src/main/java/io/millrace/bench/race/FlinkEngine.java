package io.millrace.bench.race;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.client.Failure;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Flink SQL, which runs in the {@code FlinkProcess} of {@code bench/flink}. Its sources end with the backlog, so that its
 * last windows close and its last checkpoint does not wait for the interval.
 */
public final class FlinkEngine implements SqlEngine {
    private final Broker broker;
    private final String interval;
    private final TemporaryDirectory data;
    private final Child process;
    private @Nullable Sink sink;

    public FlinkEngine(Checkout checkout, Broker broker, RaceOptions options) throws IOException, InterruptedException {
        this.broker = broker;
        interval = options.peerCommitMillis + "ms";
        String classPath = checkout.build("bench/flink");
        data = new TemporaryDirectory(checkout.scratch("state"));
        ProcessBuilder command = Child.java(
                List.of(
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "--add-opens=java.base/java.util=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + data.path(),
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        classPath),
                "io.millrace.bench.flink.FlinkProcess",
                data.path().toString(),
                Integer.toString(THREADS),
                interval,
                options.flinkState.name().toLowerCase(Locale.ROOT));
        process = new Child("Flink", command, checkout.scratch("flink.log"));
    }

    public static boolean runs(Job job) {
        return FlinkQuery.named(job.name()).isPresent();
    }

    @Override
    public void start(Job job, String sinkTopic) throws IOException {
        FlinkQuery query = FlinkQuery.named(job.name()).orElseThrow();
        sink = new Sink(query.upserts(), query.keyColumns(), query.keyColumns().size() > 1, 0);
        List<String> sources = job.topics().entrySet().stream()
                .map(source -> "CREATE TABLE %s (%s) WITH (%s)"
                        .formatted(source.getKey(), query.columnsOf(source.getKey()), sourceOptions(source.getValue())))
                .toList();
        broker.createTopic(sinkTopic);
        ask(new ObjectMapper()
                .writeValueAsString(Map.of(
                        "sources",
                        sources,
                        "select",
                        query.select(),
                        "primaryKey",
                        query.upserts() ? query.keyColumns() : List.of(),
                        "sink",
                        sinkOptions(sinkTopic))));
    }

    private String sourceOptions(String topic) {
        Map<String, String> options = options(topic, Broker.CONSUMER_SETTINGS);
        options.put("connector", "kafka");
        options.put("properties.isolation.level", "read_committed");
        options.put("scan.startup.mode", "earliest-offset");
        options.put("scan.bounded.mode", "latest-offset");
        return options.entrySet().stream()
                .map(option -> "'" + option.getKey() + "'='" + option.getValue() + "'")
                .collect(joining(", "));
    }

    private Map<String, String> sinkOptions(String topic) {
        Map<String, String> options = options(topic, Broker.PRODUCER_SETTINGS);
        options.put("key.format", sink().jsonKey() ? "json" : "raw");
        options.put("value.fields-include", "EXCEPT_KEY");
        options.put("sink.delivery-guarantee", "exactly-once");
        options.put("sink.transactional-id-prefix", topic);
        options.put("sink.transaction-naming-strategy", "POOLING");
        options.put("properties.transaction.timeout.ms", "600000"); // The default is more than brokers allow.
        if (sink().upserts()) {
            options.put("sink.buffer-flush.max-rows", "50000");
            options.put("sink.buffer-flush.interval", interval);
        } else {
            options.put("key.fields", String.join(";", sink().keyColumns()));
        }
        return options;
    }

    private Map<String, String> options(String topic, Map<String, Object> client) {
        Map<String, String> options = new HashMap<>(
                Map.of("topic", topic, "value.format", "json", "properties.bootstrap.servers", broker.address()));
        client.forEach((name, value) -> options.put("properties." + name, value.toString()));
        return options;
    }

    /** The time of the last checkpoint, since a job takes a while more to shut down. */
    @Override
    public OptionalLong finishNanos() throws IOException {
        String status = ask("status");
        return status.equals("running")
                ? OptionalLong.empty()
                : OptionalLong.of(System.nanoTime()
                        - TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis() - Long.parseLong(status)));
    }

    @Override
    public void stop() throws IOException {
        ask("stop");
    }

    @Override
    public Sink sink() {
        return Objects.requireNonNull(sink);
    }

    @Override
    public List<Child> processes() {
        return List.of(process);
    }

    @Override
    public void close() throws IOException {
        process.close();
        data.close();
    }

    private String ask(String line) throws IOException {
        process.checkAlive();
        process.tell(line);
        String reply = process.await("reply ");
        if (reply.startsWith("failed: ")) {
            throw new Failure("Flink " + reply);
        }
        return reply;
    }
}
