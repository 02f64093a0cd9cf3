package io.millrace.server.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.millrace.runtime.durable.Replicas;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.slot.SlotCopy;
import io.millrace.runtime.state.DatabaseUsage;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What can be read off this node's engine at any moment, without waiting. */
record EngineGauges(Engine engine) implements MeterBinder {
    @Override
    public void bindTo(MeterRegistry registry) {
        Replicas replicas = engine.replicas();
        gauge(registry, "healthy", "1 while /healthcheck says so", () -> isHealthy() ? 1 : 0);
        gauge(
                registry,
                "cluster.nodes",
                "Members of the cluster",
                () -> replicas.map().nodes().size());
        gauge(
                registry,
                "tasks",
                "Tasks that this node owns",
                () -> tasks().filter(replicas::isOwner).count());
        gauge(
                registry,
                "standby.tasks",
                "Tasks of other nodes whose state it copies",
                () -> standbys().count());
        gauge(
                registry,
                "standby.lag.records",
                "Changelog offsets that those copies lack",
                () -> standbys()
                        .mapToLong(replicas::lag)
                        .filter(lag -> lag != SlotCopy.UNKNOWN)
                        .sum());
        gauge(
                registry,
                "push.queries",
                "Push queries that it runs",
                () -> engine.queries().pushQueries().size());
        gauge(registry, "rocksdb.cache.bytes", "The block cache, with the memtables", () -> usage().cacheBytes());
        gauge(registry, "rocksdb.cache.limit.bytes", "Its share of the budget", () -> usage().cacheLimitBytes());
        gauge(registry, "rocksdb.memtable.bytes", "State that is not yet in files", () -> usage().memtableBytes());
        gauge(registry, "rocksdb.file.bytes", "State in files", () -> usage().fileBytes());
        gauge(registry, "rocksdb.compaction.debt.bytes", "Left to compact", () -> usage().compactionDebtBytes());
        gauge(registry, "rocksdb.stalled", "1 while writes are slowed or stopped", () -> usage().stalled() ? 1 : 0);
    }

    private static void gauge(MeterRegistry registry, String name, String help, Supplier<Number> value) {
        Gauge.builder("millrace." + name, value).description(help).register(registry);
    }

    private boolean isHealthy() {
        return engine.isReady() && engine.workerProblem() == null && engine.commandProblem() == null;
    }

    private DatabaseUsage usage() {
        return engine.databaseUsage();
    }

    private Stream<TaskSpec> tasks() {
        return engine.monitor().tasks().stream();
    }

    private Stream<TaskSpec> standbys() {
        return tasks().filter(task ->
                engine.replicas().servers(task).stream().anyMatch(server -> server.local() && !server.owner()));
    }
}
