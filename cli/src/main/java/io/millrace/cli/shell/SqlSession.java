package io.millrace.cli.shell;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Session;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A server, and what SET and DEFINE have established for the statements that go to it. */
public final class SqlSession {
    private static final Pattern CHANGES_SESSION = Pattern.compile("(?i)(SET|UNSET|DEFINE|UNDEFINE)\\b");
    private static final String STREAMS_PREFIX = "ksql.streams.";
    private static final String PULL_WAIT_MILLIS = "30000";

    private final Map<String, String> properties = new TreeMap<>();
    private final Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private Client client;

    public SqlSession(Client client, Session initial) {
        this.client = client;
        initial.properties().forEach(this::set);
        variables.putAll(initial.variables());
    }

    Client client() {
        return client;
    }

    /** Stays with the old server unless the new one answers. */
    void moveTo(Client other) throws InterruptedException {
        other.info();
        client = other;
    }

    public Session current() {
        return new Session(properties, variables);
    }

    /** So that a SELECT shows what the INSERT before it did, unless the user has set it otherwise. */
    Session seeingEarlierWrites() {
        Map<String, String> waiting = new TreeMap<>(properties);
        waiting.putIfAbsent(Session.PULL_WAIT_MILLIS, PULL_WAIT_MILLIS);
        return new Session(waiting, variables);
    }

    /** Runs one statement other than SELECT and PRINT. */
    public List<JsonNode> execute(String sql) throws InterruptedException {
        // First, so that the session never keeps what the server refuses.
        List<JsonNode> entities = client.execute(sql, current());
        for (JsonNode entity : entities) {
            if (entity.at("/commandStatus/status").asText().equals("ERROR")) {
                throw new Failure(entity.at("/commandStatus/message").asText());
            }
        }
        if (CHANGES_SESSION.matcher(sql).lookingAt()) {
            remember(parse(sql));
        }
        return entities;
    }

    Statement parse(String sql) {
        return SqlParser.parse(sql, variables).get(0).statement();
    }

    private void remember(Statement statement) {
        if (statement instanceof Statement.SetProperty set) {
            set(set.name(), set.value());
        } else if (statement instanceof Statement.UnsetProperty unset) {
            unset(properties, unset.name());
        } else if (statement instanceof Statement.Define define) {
            variables.put(define.name(), define.value());
        } else if (statement instanceof Statement.Undefine undefine) {
            variables.remove(undefine.name());
        }
    }

    private void set(String name, String value) {
        unset(properties, name);
        properties.put(name, value);
    }

    /** With and without the prefix, a name is one setting. */
    public static void unset(Map<String, String> properties, String name) {
        String bare = name.startsWith(STREAMS_PREFIX) ? name.substring(STREAMS_PREFIX.length()) : name;
        properties.remove(bare);
        properties.remove(STREAMS_PREFIX + bare);
    }
}
