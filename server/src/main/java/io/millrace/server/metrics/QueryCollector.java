package io.millrace.server.metrics;

import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.status.Monitor;
import io.millrace.runtime.status.QueryStatus;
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
 * The metrics of queries, taken afresh at each scrape. Every node gives a query's figures for the whole cluster, so they
 * neither jump when a task moves nor vanish with its node.
 */
record QueryCollector(Monitor monitor) implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        List<QueryStatus> queries = monitor.measure();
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
        return new MetricSnapshots(metrics);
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
