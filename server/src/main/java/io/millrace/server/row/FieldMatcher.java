package io.millrace.server.row;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.millrace.sql.Identifiers;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Sorts the fields of JSON objects into columns. A name is looked into once, and then remembered. One thread at a time. */
final class FieldMatcher {
    private static final int MOST_REMEMBERED = 2_000;
    private static final int LONGEST_REMEMBERED = 200;

    private final Matching matching;
    private final Map<String, Integer> positions = new HashMap<>();
    private final Map<String, Match> matches = new HashMap<>();
    private final JsonNode[] found;
    private final boolean[] foundExactly;

    /** The columns that a name fills as it stands and when folded, or -1. The first kind of match wins a column. */
    private record Match(int exact, int folded) {}

    FieldMatcher(List<String> columns, Matching matching) {
        this.matching = matching;
        columns.forEach(column -> positions.put(column, positions.size()));
        found = new JsonNode[columns.size()];
        foundExactly = new boolean[columns.size()];
    }

    /** One value for each column, a JSON null where no field matches. The array is reused. */
    JsonNode[] sort(JsonNode object) {
        clear();
        object.forEachEntry((name, value) -> put(match(name), value));
        return found;
    }

    /** The same for an object whose opening brace has been read. Fields without a column are never materialized. */
    JsonNode[] sort(JsonParser object) throws IOException {
        clear();
        for (String name = object.nextFieldName(); name != null; name = object.nextFieldName()) {
            Match match = match(name);
            object.nextToken();
            if (match.exact() < 0 && match.folded() < 0) {
                object.skipChildren();
            } else {
                put(match, JsonText.value(object));
            }
        }
        return found;
    }

    private void clear() {
        Arrays.fill(found, NullNode.getInstance());
        Arrays.fill(foundExactly, false);
    }

    private void put(Match match, JsonNode value) {
        if (match.exact() >= 0) {
            found[match.exact()] = value;
            foundExactly[match.exact()] = true;
        }
        if (match.folded() >= 0 && !foundExactly[match.folded()]) {
            found[match.folded()] = value;
        }
    }

    private Match match(String name) {
        Match match = matches.get(name);
        if (match == null) {
            match = matching == Matching.SQL
                    ? new Match(-1, positions.getOrDefault(Identifiers.fold(name), -1))
                    : new Match(
                            positions.getOrDefault(name, -1),
                            positions.getOrDefault(name.toUpperCase(Locale.ROOT), -1));
            if (matches.size() < MOST_REMEMBERED && name.length() <= LONGEST_REMEMBERED) {
                matches.put(name, match);
            }
        }
        return match;
    }
}
