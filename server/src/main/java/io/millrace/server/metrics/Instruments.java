package io.millrace.server.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.DiskSpaceMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.millrace.runtime.cluster.Telemetry;
import io.millrace.runtime.engine.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's metrics and traces. Thread-safe. */
public final class Instruments implements Telemetry, AutoCloseable {
    public static final String MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private static final Path PROCESS_STATUS = Path.of("/proc/self/status");
    private static final Duration[] SHORT_BUCKETS = millis(1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 10_000);
    private static final Duration[] LONG_BUCKETS = millis(50, 100, 250, 500, 1_000, 2_500, 10_000, 60_000, 600_000);

    private record Exchange(String route, int status) {}

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JvmGcMetrics collections = new JvmGcMetrics();
    private final Map<String, Timer> latencies = new ConcurrentHashMap<>();
    private final Map<Exchange, Timer> requests = new ConcurrentHashMap<>();
    private final Timer committed = transactions("committed");
    private final Timer failed = transactions("failed");
    private final Counter rebalances = Counter.builder("millrace.rebalances")
            .description("Times that the slots have been dealt")
            .register(registry);
    private final @Nullable Tracing tracing;

    /** {@code tracing} is null when it is off, and is closed with this. */
    public Instruments(Path dataDir, long memoryBytes, @Nullable Tracing tracing) {
        this.tracing = tracing;
        Stream.of(
                        collections,
                        new JvmMemoryMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new UptimeMetrics(),
                        new FileDescriptorMetrics(),
                        new DiskSpaceMetrics(dataDir.toFile()))
                .forEach(binder -> binder.bindTo(registry));
        Gauge.builder("millrace.memory.budget", () -> memoryBytes)
                .description("What --memory allows")
                .baseUnit(BaseUnits.BYTES)
                .register(registry);
        if (Files.isReadable(PROCESS_STATUS)) {
            Gauge.builder("millrace.memory.resident", Instruments::residentBytes)
                    .description("The process's own memory, apart from files that it has mapped")
                    .baseUnit(BaseUnits.BYTES)
                    .register(registry);
        }
    }

    private static Duration[] millis(long... bounds) {
        return LongStream.of(bounds).mapToObj(Duration::ofMillis).toArray(Duration[]::new);
    }

    private static double residentBytes() {
        try (Stream<String> lines = Files.lines(PROCESS_STATUS)) {
            return lines.filter(line -> line.startsWith("RssAnon:"))
                    .mapToDouble(line -> 1024.0 * Long.parseLong(line.replaceAll("\\D", "")))
                    .findAny()
                    .orElse(Double.NaN);
        } catch (IOException e) {
            return Double.NaN;
        }
    }

    private Timer transactions(String outcome) {
        return Timer.builder("millrace.transactions")
                .description("How long workers took to publish their epochs")
                .tag("outcome", outcome)
                .serviceLevelObjectives(SHORT_BUCKETS)
                .register(registry);
    }

    /** Adds the engine's metrics, and offers it the system tables. */
    public void watch(Engine engine) {
        registry.getPrometheusRegistry().register(new QueryCollector(engine.monitor()));
        new EngineGauges(engine).bindTo(registry);
        StatusTables.of(engine.monitor(), registry).forEach(engine.queries()::offer);
    }

    /** In Prometheus's text format. Blocks, since lag needs Kafka. */
    public String scrape() {
        return registry.scrape(MEDIA_TYPE);
    }

    public @Nullable Tracing tracing() {
        return tracing;
    }

    /** {@code route} must be one of a few, and never a client's own text. */
    public void answered(String route, int status, long nanos) {
        requests.computeIfAbsent(
                        new Exchange(route, status),
                        unused -> Timer.builder("millrace.requests")
                                .description("How long requests waited for their reply to begin")
                                .tags("route", route, "status", Integer.toString(status))
                                .serviceLevelObjectives(SHORT_BUCKETS)
                                .register(registry))
                .record(nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public Publication publish() {
        long beganNanos = System.nanoTime();
        Publication traced = tracing == null ? Telemetry.OFF.publish() : tracing.publish();
        return new Publication() {
            @Override
            public byte[] trace(String queryId, String topic, int partition, byte[] traceparent) {
                return traced.trace(queryId, topic, partition, traceparent);
            }

            @Override
            public void end(boolean success) {
                (success ? committed : failed).record(System.nanoTime() - beganNanos, TimeUnit.NANOSECONDS);
                traced.end(success);
            }
        };
    }

    @Override
    public void delivered(String queryId, long latencyMillis) {
        latencies
                .computeIfAbsent(
                        queryId,
                        id -> Timer.builder("millrace.query.latency")
                                .description(
                                        "From the event time of a sample of this node's results until they were committed")
                                .tag("query", id)
                                .serviceLevelObjectives(LONG_BUCKETS)
                                .register(registry))
                // Loaded history is years old, and a few such samples would overflow the timer's sum.
                .record(Math.min(latencyMillis, TimeUnit.DAYS.toMillis(1)), TimeUnit.MILLISECONDS);
    }

    @Override
    public void rebalanced() {
        rebalances.increment();
    }

    @Override
    public void retain(Set<String> queryIds) {
        latencies.forEach((id, timer) -> {
            if (!queryIds.contains(id)) {
                registry.remove(timer);
                latencies.remove(id);
            }
        });
    }

    @Override
    public void close() {
        collections.close();
        registry.close();
        if (tracing != null) {
            tracing.close();
        }
    }
}
