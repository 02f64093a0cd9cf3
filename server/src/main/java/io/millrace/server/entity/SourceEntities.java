package io.millrace.server.entity;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.engine.Topics;
import io.millrace.runtime.status.QueryStatus;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Streams and tables as SHOW and DESCRIBE give them. */
final class SourceEntities {
    private final Catalog catalog;
    private final Topics topics;
    private final QueryEntities queries;
    private final String host;

    SourceEntities(Catalog catalog, Topics topics, QueryEntities queries, String host) {
        this.catalog = catalog;
        this.topics = topics;
        this.queries = queries;
        this.host = host;
    }

    static ObjectNode summary(Source source) {
        return common(source).put("isWindowed", source.window() != null);
    }

    private static ObjectNode common(Source source) {
        return Fields.object()
                .put("type", source.kind().name())
                .put("name", source.name())
                .put("topic", source.topic())
                .put("keyFormat", source.keyFormat().name())
                .put("valueFormat", source.valueFormat().name());
    }

    ObjectNode description(Source source, boolean extended) {
        Optional<Topics.Topic> topic = topics.find(source.topic());
        ObjectNode json = common(source)
                .put(
                        "windowType",
                        source.window() == null ? null : source.window().kind().name())
                .put("timestamp", source.time() == null ? "" : source.time().column())
                .put("partitions", topic.map(Topics.Topic::partitions).orElse(0))
                .put("replication", topic.map(found -> found.replicas().get(0)).orElse(0))
                .put("statement", source.sql())
                .put("extended", extended);
        json.set("fields", Fields.of(source.columns()));
        json.set("sourceConstraints", Fields.texts(catalog.dependents(source.name())));
        json.putArray("readQueries")
                .addAll(catalog.readers(source.name()).stream()
                        .map(queries::summary)
                        .toList());
        json.putArray("writeQueries")
                .addAll(catalog.writers(source.name()).stream()
                        .map(queries::summary)
                        .toList());
        Map<String, Long> counts = new LinkedHashMap<>();
        Map<String, Long> skips = new TreeMap<>();
        ArrayNode offsets = json.putArray("queryOffsetSummaries");
        if (extended) {
            // Those that write it, and the one that reads it only to answer pull queries.
            for (PersistentQuery query : catalog.allQueries()) {
                if (query.sink().equals(source.name())
                        && (query.writes() || catalog.writers(source.name()).isEmpty())) {
                    QueryStatus status = queries.status(query);
                    count(status, counts, skips);
                    offsets.add(offsets(status));
                }
            }
        }
        statistics(json, "statistics", "clusterStatistics", counts);
        statistics(json, "errorStats", "clusterErrorStats", skips);
        return json;
    }

    private static void count(QueryStatus query, Map<String, Long> counts, Map<String, Long> skips) {
        counts.merge("records-in", query.sum(TaskReport::recordsIn), Long::sum);
        counts.merge("records-out", query.recordsOut(), Long::sum);
        if (!query.deployment().plan().lastStage().root().traits().table()) {
            add(counts, "table-changes", query.sum(TaskReport::tableChanges));
        }
        add(counts, "filtered", query.sum(TaskReport::filtered));
        for (SkipReason reason : SkipReason.values()) {
            String name = reason == SkipReason.FAILED_EXPRESSION ? "failed-expressions" : "skipped-" + word(reason);
            add(skips, name, query.skipped(reason));
            add(skips, "dead-letters-" + word(reason), query.deadLetters(reason));
        }
    }

    private static void add(Map<String, Long> totals, String name, long count) {
        if (count > 0) {
            totals.merge(name, count, Long::sum);
        }
    }

    private static String word(SkipReason reason) {
        return reason.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private void statistics(ObjectNode json, String textField, String listField, Map<String, Long> values) {
        json.put(
                textField,
                values.entrySet().stream()
                        .map(value -> value.getKey() + ": " + value.getValue())
                        .collect(Collectors.joining("  ")));
        ArrayNode list = json.putArray(listField);
        long now = System.currentTimeMillis();
        values.forEach((name, value) -> list.addObject()
                .put("name", name)
                .put("host", host)
                .put("value", value)
                .put("timestamp", now));
    }

    private ObjectNode offsets(QueryStatus query) {
        ObjectNode summary = Fields.object().put("groupId", queries.lagGroup(query.query()));
        ArrayNode byTopic = summary.putArray("topicSummaries");
        query.inputs()
                .collect(Collectors.groupingBy(
                        input -> input.partition().topic(), LinkedHashMap::new, Collectors.toList()))
                .forEach((topic, inputs) -> {
                    ArrayNode partitions =
                            byTopic.addObject().put("kafkaTopic", topic).putArray("offsets");
                    inputs.forEach(input -> partitions
                            .addObject()
                            .put("partition", input.partition().partition())
                            .put("logStartOffset", input.start())
                            .put("logEndOffset", input.end())
                            .put("consumerOffset", input.committed()));
                });
        return summary;
    }
}
