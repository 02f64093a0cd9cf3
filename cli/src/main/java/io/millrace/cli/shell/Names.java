package io.millrace.cli.shell;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.client.Failure;
import io.millrace.sql.SqlPrinter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What exists on the server, asked for when first needed and kept until the next statement. It is only a convenience, so
 * a server that refuses or is slow to answer counts as having nothing.
 */
final class Names {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final SqlSession session;
    private final Map<String, JsonNode> answers = new HashMap<>();

    Names(SqlSession session) {
        this.session = session;
    }

    void forget() {
        answers.clear();
    }

    List<String> streams() {
        return listed("STREAMS", "streams", "name");
    }

    List<String> tables() {
        return listed("TABLES", "tables", "name");
    }

    List<String> views() {
        return listed("VIEWS", "views", "name");
    }

    List<String> relations() {
        return Stream.of(streams(), tables(), views()).flatMap(List::stream).toList();
    }

    List<String> functions() {
        return listed("FUNCTIONS", "functions", "name");
    }

    List<String> queries() {
        return listed("QUERIES", "queries", "id");
    }

    List<String> topics() {
        return listed("TOPICS", "topics", "name");
    }

    List<String> types() {
        return ask("SHOW TYPES;")
                .path("types")
                .propertyStream()
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Those that SET can change. */
    List<String> settings() {
        return properties()
                .filter(property -> property.path("editable").asBoolean())
                .map(property -> property.path("name").asText())
                .toList();
    }

    /** As it stands in this session. */
    Optional<String> setting(String name) {
        return properties()
                .filter(property -> property.path("name").asText().equals(name) && property.hasNonNull("value"))
                .map(property -> property.path("value").asText())
                .findFirst();
    }

    /** Each has a {@code name}, and a {@code schema} with the {@code fields} of a struct. */
    Stream<JsonNode> columns(String relation) {
        String name = SqlPrinter.identifier(relation);
        JsonNode described = views().contains(relation)
                ? ask("EXPLAIN SELECT * FROM " + name + ";").path("queryDescription")
                : ask("DESCRIBE " + name + ";").path("sourceDescription");
        return described.path("fields").valueStream();
    }

    private Stream<JsonNode> properties() {
        return ask("SHOW PROPERTIES;").path("properties").valueStream();
    }

    private List<String> listed(String subject, String list, String field) {
        return ask("SHOW " + subject + ";")
                .path(list)
                .valueStream()
                .map(item -> item.path(field).asText())
                .toList();
    }

    private JsonNode ask(String sql) {
        JsonNode known = answers.get(sql);
        if (known != null) {
            return known;
        }
        JsonNode answer = MissingNode.getInstance();
        try {
            answer = session.client().execute(sql, session.current(), PATIENCE).stream()
                    .findFirst()
                    .orElse(answer);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (Failure e) {
            // The next statement will say what is wrong.
        }
        answers.put(sql, answer);
        return answer;
    }
}
