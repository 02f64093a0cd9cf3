package io.millrace.bench.race;

import io.millrace.bench.harness.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A query of {@code flink.sql}. */
record FlinkQuery(boolean upserts, List<String> keyColumns, String select) {
    private static final String SCRIPT = Resources.text("/flink.sql");
    private static final String EVENT_TIME =
            "ts AS TO_TIMESTAMP_LTZ(`dateTime`, 3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND";

    static Optional<FlinkQuery> named(String name) {
        return find("-- " + name + ": (append|upsert) by (.+)\\R([^;]+);")
                .map(found -> new FlinkQuery(
                        found.group(1).equals("upsert"), List.of(found.group(2).split(", ")), found.group(3)));
    }

    /** What to declare of a source: only the columns that the query names. */
    String columnsOf(String source) {
        String all =
                find("CREATE TABLE " + source + " \\(([^;]+)\\);").orElseThrow().group(1);
        List<String> columns = new ArrayList<>();
        Pattern.compile("`(\\w+)` \\w+")
                .matcher(all)
                .results()
                .filter(column -> names(column.group(1)) || (column.group(1).equals("dateTime") && names("ts")))
                .forEach(column -> columns.add(column.group()));
        if (names("ts")) {
            columns.add(EVENT_TIME);
        }
        return String.join(", ", columns);
    }

    private boolean names(String column) {
        return Pattern.compile("\\b" + column + "\\b").matcher(select).find();
    }

    private static Optional<MatchResult> find(String pattern) {
        return Pattern.compile(pattern).matcher(SCRIPT).results().findFirst();
    }
}
