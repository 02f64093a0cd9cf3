package io.millrace.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Matches an input's fields to the target's columns, and turns its rows into what the server takes. */
final class Fields {
    private static final int MOST_REMEMBERED = 10_000;
    private static final int MOST_LISTED = 20;

    private final Target target;
    private final LoadOptions options;
    private final Map<String, Optional<Match>> byField = new HashMap<>();
    private final Map<String, Match> byColumn = new LinkedHashMap<>();
    private final Set<String> ignored = new LinkedHashSet<>();
    private final StringBuilder json = new StringBuilder();
    private long rowCount;

    private static final class Match {
        final String prefix;
        final Cells cells;
        long lastRow = -1;
        String lastField = "";

        Match(String column, Cells cells) {
            this.prefix = Json.write(Json.object().textNode(column)) + ":";
            this.cells = cells;
        }
    }

    Fields(Target target, LoadOptions options) {
        this.target = target;
        this.options = options;
    }

    /** One line of JSON, which means nothing if a field {@link #isInDoubt} afterwards. */
    String convert(JsonNode row) throws BadInput {
        rowCount++;
        json.setLength(0);
        json.append('{');
        for (Map.Entry<String, JsonNode> cell : row.properties()) {
            Match match = match(cell.getKey()).orElse(null);
            if (match != null) {
                if (match.lastRow == rowCount) {
                    throw new BadInput("the fields " + Cells.quote(match.lastField) + " and "
                            + Cells.quote(cell.getKey()) + " match the same column");
                }
                match.lastRow = rowCount;
                match.lastField = cell.getKey();
                json.append(json.length() > 1 ? "," : "")
                        .append(match.prefix)
                        .append(match.cells.read(cell.getValue()));
            }
        }
        if (json.length() == 1 && !row.isEmpty()) {
            String fields = row.properties().stream()
                    .limit(MOST_LISTED)
                    .map(Map.Entry::getKey)
                    .collect(Collectors.joining(", "));
            throw new BadInput("none of the fields (%s) matches a column of %s (%s)"
                    .formatted(fields, target.name(), String.join(", ", target.columnNames())));
        }
        return json.append('}').toString();
    }

    private Optional<Match> match(String field) {
        Optional<Match> match = byField.get(field);
        if (match == null) {
            match = target.columnFor(field)
                    .map(column -> byColumn.computeIfAbsent(
                            column.name(),
                            name -> new Match(name, new Cells(field, Cells.Kind.of(column.type()), options))));
            if (byField.size() < MOST_REMEMBERED) {
                byField.put(field, match);
            }
            if (match.isEmpty() && ignored.size() < MOST_LISTED) {
                ignored.add(field);
            }
        }
        return match;
    }

    boolean isInDoubt() {
        for (Match match : byColumn.values()) {
            if (match.cells.isInDoubt()) {
                return true;
            }
        }
        return false;
    }

    List<Cells> cells() {
        return byColumn.values().stream().map(match -> match.cells).toList();
    }

    /** What the user may not have meant. */
    List<String> remarks() {
        List<String> unfilled = target.columnNames().stream()
                .filter(column -> !byColumn.containsKey(column))
                .toList();
        List<String> remarks = new ArrayList<>();
        if (!ignored.isEmpty()) {
            remarks.add("Ignored fields that match no column: " + String.join(", ", ignored));
        }
        if (!unfilled.isEmpty() && rowCount > 0) {
            remarks.add("Columns that no field matches are NULL: " + String.join(", ", unfilled));
        }
        return remarks;
    }
}
