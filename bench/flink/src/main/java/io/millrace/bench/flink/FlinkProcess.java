package io.millrace.bench.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.ExceptionUtils;

/**
 * A Flink cluster in one JVM, which runs one job at a time. Its arguments are a directory, the parallelism, the
 * checkpoint interval and the state backend. Each line of standard input is answered by {@code reply TEXT}, or by
 * {@code reply failed: REASON}:
 *
 * <ul>
 *   <li>An {@link Order} as JSON starts a job, and is answered once all its tasks run.
 *   <li>{@code status} gives {@code running}, or the time of the finished job's last checkpoint in epoch milliseconds.
 *   <li>{@code stop} ends the job.
 * </ul>
 */
public final class FlinkProcess {
    private static final String LOOPBACK = "127.0.0.1";
    private static final long PATIENCE_SECONDS = 120;

    public record Order(List<String> sources, String select, List<String> primaryKey, Map<String, String> sink) {}

    private final Configuration settings;
    private final MiniCluster cluster;
    private JobID job;

    private FlinkProcess(Path directory, int parallelism, String interval, String stateBackend) throws Exception {
        settings = Configuration.fromMap(Map.ofEntries(
                Map.entry("rest.address", LOOPBACK),
                Map.entry("rest.bind-address", LOOPBACK),
                Map.entry("rest.bind-port", "0"),
                Map.entry("jobmanager.bind-host", LOOPBACK),
                Map.entry("io.tmp.dirs", directory.toString()),
                Map.entry("taskmanager.memory.managed.size", "512m"), // What Millrace gives RocksDB.
                Map.entry("parallelism.default", Integer.toString(parallelism)),
                Map.entry("restart-strategy.type", "none"),
                Map.entry("pipeline.object-reuse", "true"),
                Map.entry("state.backend.type", stateBackend),
                Map.entry("execution.checkpointing.mode", "EXACTLY_ONCE"),
                Map.entry("execution.checkpointing.interval", interval),
                Map.entry("execution.checkpointing.incremental", "true"),
                Map.entry(
                        "execution.checkpointing.dir",
                        directory.resolve("checkpoints").toUri().toString()),
                Map.entry("table.local-time-zone", "UTC"),
                Map.entry("table.exec.mini-batch.enabled", "true"),
                Map.entry("table.exec.mini-batch.allow-latency", interval),
                Map.entry("table.exec.mini-batch.size", "50000"),
                Map.entry("table.exec.deduplicate.mini-batch.compact-changes-enabled", "true"),
                Map.entry("table.optimizer.agg-phase-strategy", "TWO_PHASE"),
                Map.entry("table.optimizer.distinct-agg.split.enabled", "true")));
        cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(parallelism)
                .build());
        cluster.start();
        settings.setString("execution.target", "remote");
        settings.setString(
                "rest.port", Integer.toString(cluster.getRestAddress().get().getPort()));
    }

    public static void main(String[] arguments) throws Exception {
        FlinkProcess flink =
                new FlinkProcess(Path.of(arguments[0]), Integer.parseInt(arguments[1]), arguments[2], arguments[3]);
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            System.out.println("reply " + flink.answer(line));
        }
        System.exit(0);
    }

    private String answer(String line) {
        try {
            return switch (line) {
                case "status" -> status();
                case "stop" -> stop();
                default -> start(new ObjectMapper().readValue(line, Order.class));
            };
        } catch (Exception e) {
            e.printStackTrace();
            Throwable cause = ExceptionUtils.findThrowable(e, link -> link.getCause() == null)
                    .orElse(e);
            return "failed: " + cause.toString().lines().findFirst().orElseThrow();
        }
    }

    private String start(Order order) throws Exception {
        TableEnvironment tables = StreamTableEnvironment.create(
                new StreamExecutionEnvironment(settings),
                EnvironmentSettings.newInstance().withConfiguration(settings).build());
        order.sources().forEach(tables::executeSql);
        Table result = tables.sqlQuery(order.select());
        job = result.executeInsert(sink(order, result))
                .getJobClient()
                .orElseThrow()
                .getJobID();
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!hasStarted(graph())) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new TimeoutException("The job's tasks did not start.");
            }
            Thread.sleep(10);
        }
        return "running";
    }

    private static TableDescriptor sink(Order order, Table result) {
        Schema.Builder schema = Schema.newBuilder();
        for (Column column : result.getResolvedSchema().getColumns()) {
            DataType type = column.getDataType();
            schema.column(column.getName(), order.primaryKey().contains(column.getName()) ? type.notNull() : type);
        }
        if (!order.primaryKey().isEmpty()) {
            schema.primaryKey(order.primaryKey());
        }
        TableDescriptor.Builder sink = TableDescriptor.forConnector(
                        order.primaryKey().isEmpty() ? "kafka" : "upsert-kafka")
                .schema(schema.build());
        order.sink().forEach(sink::option);
        return sink.build();
    }

    private static boolean hasStarted(AccessExecutionGraph graph) {
        for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
            if (task.getExecutionState() != ExecutionState.RUNNING
                    && task.getExecutionState() != ExecutionState.FINISHED) {
                return false;
            }
        }
        return graph.getState() == JobStatus.RUNNING || graph.getState() == JobStatus.FINISHED;
    }

    private String status() throws Exception {
        if (!hasEnded()) {
            return "running";
        }
        return Long.toString(graph().getCheckpointStatsSnapshot()
                .getHistory()
                .getLatestCompletedCheckpoint()
                .getLatestAckTimestamp());
    }

    private String stop() throws Exception {
        if (job == null) {
            return "stopped";
        }
        if (!hasEnded()) {
            // It may finish first, and then cannot be cancelled.
            cluster.cancelJob(job).exceptionally(failure -> null).get();
        }
        cluster.requestJobResult(job).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        job = null;
        return "stopped";
    }

    private boolean hasEnded() throws Exception {
        return cluster.getJobStatus(job).get().isGloballyTerminalState();
    }

    /** Throws what the job failed with, if it has. */
    private AccessExecutionGraph graph() throws Exception {
        AccessExecutionGraph graph = cluster.getExecutionGraph(job).get();
        if (graph.getState() == JobStatus.FAILED) {
            throw new IllegalStateException(graph.getFailureInfo().getException());
        }
        return graph;
    }
}
