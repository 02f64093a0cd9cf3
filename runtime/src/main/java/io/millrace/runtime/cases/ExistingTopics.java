package io.millrace.runtime.cases;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.runtime.script.OfflinePlanner;
import io.millrace.runtime.script.PropertyList;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The topics that exist before a case's first statement. */
final class ExistingTopics {
    private static final int UNLISTED_PARTITIONS = 4;

    private ExistingTopics() {}

    static void create(JsonNode test, List<String> statements, OfflinePlanner planner) {
        List<Statement.CreateSource> declarations = new ArrayList<>();
        Map<String, Integer> askedPartitions = new HashMap<>();
        Set<String> sinks = new HashSet<>();
        for (Statement statement : parseable(statements, planner)) {
            if (statement instanceof Statement.CreateSource declaration) {
                declarations.add(declaration);
                PropertyList with = new PropertyList(declaration.properties());
                with.text("KAFKA_TOPIC")
                        .ifPresent(topic -> with.number("PARTITIONS")
                                .ifPresent(count -> askedPartitions.putIfAbsent(topic, count.intValue())));
            } else if (statement instanceof Statement.CreateAsSelect query) {
                sinks.add(new PropertyList(query.properties())
                        .text("KAFKA_TOPIC")
                        .orElse(query.name().name()));
            }
        }
        for (JsonNode topic : test.path("topics")) {
            String name = topic.path("name").asText();
            if (topic.has("partitions") || !sinks.contains(name)) {
                planner.addTopic(
                        name,
                        topic.path("partitions").asInt(askedPartitions.getOrDefault(name, 1)),
                        topic.path("replicas").asInt(1));
            }
        }
        declarations.stream()
                .filter(declaration -> !declaration.columns().isEmpty())
                .forEach(declaration -> planner.addTopicOf(declaration, UNLISTED_PARTITIONS));
        test.path("inputs")
                .forEach(input -> planner.addTopic(input.path("topic").asText(), UNLISTED_PARTITIONS, 1));
    }

    /** Those before the first that does not parse, which ends the case when its turn comes. */
    private static List<Statement> parseable(List<String> statements, OfflinePlanner planner) {
        for (int count = statements.size(); ; count--) {
            try {
                return planner.parse(String.join("\n", statements.subList(0, count)));
            } catch (SqlException e) {
                if (count == 0) {
                    throw e;
                }
            }
        }
    }
}
