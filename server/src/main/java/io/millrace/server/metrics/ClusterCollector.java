package io.millrace.server.metrics;

import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.durable.Replicas;
import io.millrace.runtime.durable.TaskSpec;
import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.slot.SlotCopy;
import io.millrace.runtime.state.DatabaseUsage;
import io.millrace.runtime.status.QueryStatus;
import io.millrace.runtime.status.TaskStatus;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongBiFunction;

/**
 * The metrics of queries, and those of the node that are read off the engine, taken afresh at each scrape. Every node
 * gives a query's figures for the whole cluster, so they neither jump when a task moves nor vanish with its node.
 */
final class ClusterCollector implements MultiCollector {
    private final Engine engine;

    ClusterCollector(Engine engine) {
        this.engine = engine;
    }

    @Override
    public MetricSnapshots collect() {
        List<QueryStatus> queries = engine.monitor().measure();
        List<MetricSnapshot> metrics = new ArrayList<>();
        for (QueryFact fact : QueryFact.values()) {
            Map<Labels, Long> values = new HashMap<>();
            queries.forEach(query ->
                    Optional.ofNullable(fact.value.apply(query)).ifPresent(value -> values.put(labels(query), value)));
            String name = "query_" + word(fact);
            metrics.add(fact.total ? counter(name, fact.help, values) : gauge(name, fact.help, values));
        }
        metrics.add(gauge(
                "query_state",
                "1 for the state that it is in",
                split(queries, "state", QueryStatus.State.values(), (query, state) -> query.state() == state ? 1 : 0)));
        metrics.add(counter(
                "query_skipped",
                "Records, or values in them, that it left out",
                split(queries, "reason", SkipReason.values(), QueryStatus::skipped)));
        metrics.add(counter(
                "query_dead_letters",
                "Records that it wrote to a dead-letter topic",
                split(queries, "reason", SkipReason.values(), QueryStatus::deadLetters)));
        metrics.addAll(node(queries));
        return new MetricSnapshots(metrics);
    }

    private List<MetricSnapshot> node(List<QueryStatus> queries) {
        Replicas replicas = engine.replicas();
        List<TaskSpec> tasks = queries.stream()
                .flatMap(query -> query.tasks().stream())
                .map(TaskStatus::spec)
                .toList();
        List<TaskSpec> standbys = tasks.stream()
                .filter(task -> replicas.servers(task).stream().anyMatch(server -> server.local() && !server.owner()))
                .toList();
        boolean healthy = engine.isReady() && engine.workerProblem() == null && engine.commandProblem() == null;
        DatabaseUsage database = engine.databaseUsage();
        return List.of(
                gauge("healthy", "1 while /healthcheck says so", healthy ? 1 : 0),
                gauge(
                        "cluster_nodes",
                        "Members of the cluster, as this node knows them",
                        replicas.map().nodes().size()),
                gauge(
                        "tasks",
                        "Tasks that this node owns",
                        tasks.stream().filter(replicas::isOwner).count()),
                gauge("standby_tasks", "Tasks of other nodes whose state it copies", standbys.size()),
                gauge(
                        "standby_lag_records",
                        "Changelog offsets that those copies lack",
                        standbys.stream()
                                .mapToLong(replicas::lag)
                                .filter(lag -> lag != SlotCopy.UNKNOWN)
                                .sum()),
                gauge(
                        "push_queries",
                        "Push queries that it runs",
                        engine.queries().pushQueries().size()),
                gauge("rocksdb_cache_bytes", "The block cache, with the memtables", database.cacheBytes()),
                gauge("rocksdb_cache_limit_bytes", "The database's share of the budget", database.cacheLimitBytes()),
                gauge("rocksdb_memtable_bytes", "State that is not yet in files", database.memtableBytes()),
                gauge("rocksdb_file_bytes", "State in files", database.fileBytes()),
                gauge(
                        "rocksdb_compaction_debt_bytes",
                        "What compaction has yet to rewrite",
                        database.compactionDebtBytes()),
                gauge("rocksdb_stalled", "1 while writes are slowed or stopped", database.stalled() ? 1 : 0));
    }

    private static <K extends Enum<K>> Map<Labels, Long> split(
            List<QueryStatus> queries, String label, K[] kinds, ToLongBiFunction<QueryStatus, K> value) {
        Map<Labels, Long> values = new HashMap<>();
        for (QueryStatus query : queries) {
            for (K kind : kinds) {
                values.put(labels(query).add(label, word(kind)), value.applyAsLong(query, kind));
            }
        }
        return values;
    }

    private static Labels labels(QueryStatus query) {
        return Labels.of("query", query.query().id());
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static MetricSnapshot gauge(String name, String help, long value) {
        return gauge(name, help, Map.of(Labels.EMPTY, value));
    }

    private static MetricSnapshot gauge(String name, String help, Map<Labels, Long> values) {
        GaugeSnapshot.Builder metric =
                GaugeSnapshot.builder().name("millrace_" + name).help(help);
        values.forEach((labels, value) -> metric.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value((double) value)
                .build()));
        return metric.build();
    }

    private static MetricSnapshot counter(String name, String help, Map<Labels, Long> values) {
        CounterSnapshot.Builder metric =
                CounterSnapshot.builder().name("millrace_" + name).help(help);
        values.forEach((labels, value) -> metric.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                .labels(labels)
                .value((double) value)
                .build()));
        return metric.build();
    }
}
