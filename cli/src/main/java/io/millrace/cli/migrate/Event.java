package io.millrace.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.client.Json;
import java.util.List;

/**
 * One row of a history. The last with a key is the one that counts.
 *
 * <pre>
 * key    about                        state                     checksum
 * 7      the file with that number    RUNNING, MIGRATED, ERROR  of the file
 * 7:2    its second statement         the same                  of the statement
 * IMPORT copying another history      RUNNING, MIGRATED
 * LOCK   the run with that name       RUNNING, RELEASED         the offset of the row that the run saw last
 * </pre>
 */
record Event(String key, String name, String state, String checksum, String completedOn, String error) {
    static final String RUNNING = "RUNNING";
    static final String MIGRATED = "MIGRATED";
    static final String ERROR = "ERROR";

    /** A subset of those of ksql-migrations, so that one query reads both. */
    static final List<String> COLUMNS =
            List.of("VERSION_KEY", "NAME", "STATE", "CHECKSUM", "COMPLETED_ON", "ERROR_REASON");

    static Event now(String key, String name, String state, String checksum, String error) {
        return new Event(key, name, state, checksum, Long.toString(System.currentTimeMillis()), error);
    }

    static Event of(List<JsonNode> values) {
        List<String> texts = values.stream().map(value -> value.asText("")).toList();
        return new Event(texts.get(0), texts.get(1), texts.get(2), texts.get(3), texts.get(4), texts.get(5));
    }

    boolean is(String other) {
        return state.equals(other);
    }

    boolean isAboutFile() {
        return key.matches("\\d{1,18}");
    }

    String json() {
        List<String> values = List.of(key, name, state, checksum, completedOn, error);
        ObjectNode row = Json.object();
        for (int i = 0; i < values.size(); i++) {
            row.put(COLUMNS.get(i), values.get(i));
        }
        return row.toString();
    }
}
