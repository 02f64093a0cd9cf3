package io.millrace.client;

import java.util.Map;

/** What SET and DEFINE have established. The server remembers neither, so both travel with every request. */
public record Session(Map<String, String> properties, Map<String, String> variables) {
    /** How long a pull query may wait for what was written before it. */
    public static final String PULL_WAIT_MILLIS = "millrace.query.pull.wait.ms";

    public static final Session EMPTY = new Session(Map.of(), Map.of());

    public Session {
        properties = Map.copyOf(properties);
        variables = Map.copyOf(variables);
    }
}
