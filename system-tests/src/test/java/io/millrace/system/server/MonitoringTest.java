package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.millrace.system.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Metrics and traces, as the programs that collect them see them. */
class MonitoringTest {
    private static final Path RULES = Node.CHECKOUT.resolve("examples/monitoring/alerts.yml");
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String SAMPLED = "00-" + TRACE + "-00f067aa0ba902b7-01";
    private static final String UNSAMPLED = "00-" + TRACE + "-00f067aa0ba902b7-00";

    private final Api api = Node.shared().api();
    private final Kafka kafka = Node.shared().kafka();

    /** Reads five records, of which one is unreadable and one is filtered out. */
    private String runQuery(String name) {
        String id = api.startQuery("""
                CREATE STREAM %1$s (n INT) WITH (kafka_topic='%1$s', partitions=1, value_format='JSON');
                CREATE STREAM %1$s_kept AS SELECT n FROM %1$s WHERE n > 1;""".formatted(name));
        kafka.write(Stream.of("1", "2", "3", "4", "oops")
                .map(n -> new ProducerRecord<String, String>(name, "{\"n\":" + n + "}"))
                .toList());
        api.awaitCaughtUp(id);
        return id;
    }

    @Test
    void aQuerysMetricsComeAndGoWithIt() {
        String id = runQuery("metered");
        api.get("/no-such-path");
        String query = "{query=\"" + id + "\"";
        assertThat(api.get("/metrics").body())
                .contains(
                        "millrace_query_records_in_total" + query + "} 5.0",
                        "millrace_query_records_out_total" + query + "} 3.0",
                        "millrace_query_records_filtered_total" + query + "} 1.0",
                        "millrace_query_skipped_total" + query + ",reason=\"unreadable\"} 1.0",
                        "millrace_query_lag_records" + query + "} 0.0",
                        "millrace_query_state" + query + ",state=\"running\"} 1.0",
                        "millrace_query_latency_seconds_count" + query + "} 3",
                        "millrace_requests_seconds_count{route=\"/ksql\",status=\"200\"}",
                        "millrace_requests_seconds_count{route=\"other\",status=\"404\"}",
                        "millrace_healthy 1.0")
                .doesNotContain("no-such-path");

        api.ksql("DROP STREAM metered_kept;");
        Eventually.holds(() -> assertThat(api.get("/metrics").body()).doesNotContain(id));
    }

    @Test
    void sqlReadsTheSameFacts() {
        String id = runQuery("tabled");
        String where = " WHERE query_id = '" + id + "'";
        api.awaitRows(
                "SELECT state, sink_name, records_in, records_out, lag_records, last_error FROM millrace_queries"
                        + where + ";",
                "[\"RUNNING\",\"TABLED_KEPT\",5,3,0,null]");
        assertThat(api.rows("SELECT reason, skipped FROM millrace_skipped" + where + ";"))
                .containsExactly("[\"UNREADABLE\",1]");
        assertThat(api.rows("SELECT rows_in, rows_out FROM millrace_operators" + where
                        + " AND description LIKE 'Filter%';"))
                .containsExactly("[4,3]");
        assertThat(api.rows("SELECT n.workers, COUNT(*) FROM millrace_tasks t JOIN millrace_nodes n ON t.node = n.node"
                        + where + " GROUP BY n.workers;"))
                .containsExactly("[2,1]");
        assertThat(api.rows("SELECT reading FROM millrace_metrics WHERE name = 'millrace_memory_budget_bytes';"))
                .extracting(row -> Api.parse(row).get(0).asLong())
                .containsExactly(1L << 30);
        for (String table : List.of("queries", "tasks", "operators", "skipped", "nodes", "metrics")) {
            assertThat(api.rows("SELECT * FROM millrace_" + table + ";")).isNotEmpty();
        }
        api.ksql("DROP STREAM tabled_kept;");
    }

    @Test
    @Tag("slow")
    void promtoolAcceptsTheMetricsAndTheRules(@TempDir Path directory) throws IOException, InterruptedException {
        runQuery("linted");
        String metrics = api.get("/metrics").body();
        api.ksql("DROP STREAM linted_kept;");
        Path own = Files.write(
                directory.resolve("metrics"),
                metrics.lines().filter(line -> line.contains("millrace_")).toList());
        promtool(own, "check", "metrics");
        promtool(own, "check", "rules", RULES.toString());
        promtool(own, "test", "rules", RULES.resolveSibling("alerts-test.yml").toString());

        assertThat(Pattern.compile("\\b(millrace|disk|jvm)_\\w+")
                        .matcher(Files.readString(RULES))
                        .results()
                        .map(MatchResult::group))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(metrics).containsPattern("\n" + name + "[{ ]"));
    }

    private static void promtool(Path input, String... arguments) throws IOException, InterruptedException {
        ProcessBuilder command = new ProcessBuilder(Programs.require("promtool").toString());
        command.command().addAll(List.of(arguments));
        Process process =
                command.redirectInput(input.toFile()).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    @Test
    @Tag("slow")
    void aRealPrometheusScrapesTheNode(@TempDir Path directory) throws IOException {
        Path program = Programs.require("prometheus");
        String id = runQuery("scraped");
        Path config = Files.writeString(directory.resolve("prometheus.yml"), """
                global: {scrape_interval: 2s}
                rule_files: ['%s']
                scrape_configs: [{job_name: millrace, static_configs: [{targets: ['%s']}]}]
                """.formatted(
                        RULES, api.url().substring("http://".length())));
        Path log = directory.resolve("log");
        String address = "127.0.0.1:" + freePort();
        Process prometheus = new ProcessBuilder(
                        program.toString(),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            Eventually.holds(() -> assertThat(log).content().contains("ready to receive web requests"));
            String expression = "max by (query) (millrace_query_records_out_total{query='" + id + "'})";
            Eventually.holds(() -> {
                JsonNode answer = new Api("http://" + address)
                        .get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                        .json();
                assertThat(answer.at("/data/result/0/value/1").asText()).isEqualTo("3");
            });
        } finally {
            prometheus.destroyForcibly().onExit().join();
            api.ksql("DROP STREAM scraped_kept;");
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }

    /** The trace headers that come out of a repartition, in the order of those that went in. */
    private List<String> carry(Api node, String name, String... traceparents) {
        String id = node.startQuery("""
                CREATE STREAM %1$s (k STRING, n INT) WITH (kafka_topic='%1$s', partitions=1, value_format='JSON');
                CREATE STREAM %1$s_keyed WITH (kafka_topic='%1$s_keyed') AS SELECT * FROM %1$s PARTITION BY k;""".formatted(name));
        kafka.write(Stream.of(traceparents)
                .map(traceparent -> {
                    ProducerRecord<String, String> record = new ProducerRecord<>(name, "{\"k\":\"a\"}");
                    record.headers().add("traceparent", traceparent.getBytes(UTF_8));
                    return record;
                })
                .toList());
        node.awaitCaughtUp(id);
        node.ksql("DROP STREAM " + name + "_keyed;");
        return kafka.read(name + "_keyed").stream()
                .map(record ->
                        Kafka.text(record.headers().lastHeader("traceparent").value()))
                .toList();
    }

    @Test
    void withTracingOffATraceHeaderReachesTheSinkAsItCame() {
        assertThat(carry(api, "untraced", SAMPLED)).containsExactly(SAMPLED);
    }

    @Test
    @Tag("slow")
    void requestsAndSampledRecordsGetSpansInTheirTraces(@TempDir Path directory) throws IOException {
        Queue<String> exported = new ConcurrentLinkedQueue<>();
        HttpServer collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/v1/traces", exchange -> {
            exported.add(new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        collector.start();
        String endpoint = "otel.exporter.otlp.endpoint=http://127.0.0.1:"
                + collector.getAddress().getPort();
        try (Node node = Node.start(
                directory,
                "--service-id",
                "traced_",
                "--bootstrap-servers",
                kafka.address(),
                "-Dmillrace.slots=2",
                "-D",
                endpoint)) {
            List<String> written = carry(node.api(), "traced", SAMPLED, UNSAMPLED, "nonsense");
            assertThat(written.get(0))
                    .matches("00-" + TRACE + "-\\p{XDigit}{16}-01")
                    .isNotEqualTo(SAMPLED);
            assertThat(written.subList(1, written.size())).containsExactly(UNSAMPLED, "nonsense");
            String requestTrace = "0af7651916cd43dd8448eb211c80319c";
            node.api()
                    .post("/ksql", "{\"ksql\":\"SHOW STREAMS;\"}", "traceparent", SAMPLED.replace(TRACE, requestTrace));

            // OTLP puts a span's trace id and own id first, each after a tag and a length.
            String recordSpan = raw("0a10" + TRACE + "1208" + written.get(0).substring(36, 52));
            Eventually.holds(() -> assertThat(String.join("", exported))
                    .contains(recordSpan, "process CSAS_TRACED_KEYED", raw("0a10" + requestTrace), "POST /ksql"));
        } finally {
            collector.stop(0);
        }
    }

    private static String raw(String hex) {
        return new String(HexFormat.of().parseHex(hex), ISO_8859_1);
    }
}
