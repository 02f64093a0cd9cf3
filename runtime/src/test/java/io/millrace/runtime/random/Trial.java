package io.millrace.runtime.random;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Sink;
import io.millrace.runtime.task.Simulation;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One random query over one history, under one schedule of turns, commits and crashes. */
record Trial(List<Integer> choices, History history, long schedule) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int PAUSES = 4;
    private static final int STEPS_PER_PAUSE = 15;
    private static final int MAX_SHRINKING_STEPS = Integer.getInteger("shrinking", 1_500);

    /**
     * How it went.
     *
     * @param fault null if the result was right
     * @param script the same trial for {@code millrace test}
     */
    record Outcome(String fault, int rows, Supplier<String> script) {
        /** It is past a limit of Millrace, DuckDB cannot run it, or a lookup may drop the rows that end its time. */
        static final Outcome SKIPPED = new Outcome(null, -1, () -> "");
    }

    /** Neighbouring seeds share a history, which spares DuckDB from loading one for each. */
    static Trial of(long seed) {
        Choices choices = new Choices(seed);
        var unused = new RandomQuery(choices);
        return new Trial(choices.made(), History.random(seed / 25), seed);
    }

    Outcome run(BatchAnswers batch) throws SQLException {
        RandomQuery query = new RandomQuery(new Choices(choices));
        String statements = statements(query, "TABLE");
        History played = history;
        String fault;
        List<String> actual = null;
        try {
            Simulation simulation;
            try {
                simulation = new Simulation(schedule, "standard", statements);
            } catch (SqlException e) {
                if (e.code() != ErrorCode.WRONG_KIND) {
                    throw e;
                }
                statements = statements(query, "STREAM");
                simulation = new Simulation(schedule, "standard", statements);
            }
            List<Join> joins = simulation.plan().stages().stream()
                    .flatMap(stage -> stage.root().walk())
                    .filter(Join.class::isInstance)
                    .map(Join.class::cast)
                    .toList();
            boolean looksUp = joins.stream().anyMatch(Join::looksUp);
            boolean padsInTime =
                    joins.stream().anyMatch(join -> join.within() != null && join.kind() != Join.Kind.INNER);
            if (padsInTime && joins.stream().anyMatch(join -> join.looksUp() && join.kind() == Join.Kind.INNER)) {
                return Outcome.SKIPPED;
            }
            played = padsInTime ? history.ended() : history;
            actual = play(looksUp ? played.tablesFirst() : played, looksUp, simulation, query.width());
            fault = null;
            statements += inserts(looksUp ? played.tablesFirst() : played, statements);
        } catch (RuntimeException | IOException e) {
            if (e instanceof SqlException refusal && refusal.code() == ErrorCode.LIMIT_EXCEEDED) {
                return Outcome.SKIPPED;
            }
            fault = e + " at " + e.getStackTrace()[0]
                    + (e.getCause() == null ? "" : " from " + e.getCause().getStackTrace()[0]);
            statements += e instanceof SqlException ? "" : inserts(played, statements);
        }
        List<String> expected;
        try {
            expected = batch.rows(query.duckDbs(), played);
        } catch (SQLException e) {
            if (e.getMessage().contains("INTERNAL Error")) {
                batch.restart();
            } else if (!e.getMessage().contains("Not implemented")) {
                throw new SQLException(query.duckDbs(), e);
            }
            return Outcome.SKIPPED;
        }
        String columns = IntStream.range(0, query.width())
                .mapToObj(column -> "c" + column)
                .collect(Collectors.joining(", "));
        String script = statements;
        return new Outcome(
                fault != null ? fault : expected.equals(actual) ? null : "the rows are " + actual,
                expected.size(),
                () -> "--@test: random query " + schedule + "\nSET 'millrace.sql.semantics'='standard';\n" + script
                        + "--@rows: out (" + columns + ") " + String.join(", ", expected) + "\n");
    }

    private String statements(RandomQuery query, String kind) {
        String sql = query.views() + "CREATE " + kind + " out WITH (key_format='JSON') AS " + query.ours() + ";\n";
        return History.SOURCES.stream()
                        .filter(source -> sql.contains(" " + source.name() + " "))
                        .map(history::declaration)
                        .collect(Collectors.joining())
                + sql;
    }

    private static String inserts(History played, String statements) {
        StringBuilder text = new StringBuilder();
        for (History.Change change : played.changes()) {
            if (statements.contains(" " + change.source().name() + " (")) {
                text.append(change.deletes() ? "--@tombstone\n" : "")
                        .append("INSERT INTO ")
                        .append(change.source().name())
                        .append(" (rowtime, ")
                        .append(String.join(
                                ", ",
                                change.source()
                                        .names()
                                        .subList(0, change.values().size())))
                        .append(") VALUES (")
                        .append(change.timeMillis())
                        .append(", ")
                        .append(History.row(change.values()).substring(1))
                        .append(";\n");
            }
        }
        return text.toString();
    }

    private static List<String> play(History played, boolean tablesFirst, Simulation simulation, int width)
            throws IOException {
        List<History.Change> changes = played.changes();
        for (int number = 0; number < changes.size(); number++) {
            if (tablesFirst
                    && !changes.get(number).source().table()
                    && (number == 0 || changes.get(number - 1).source().table())) {
                simulation.drain();
            }
            played.write(changes.get(number), number, simulation);
            if ((number + 1) % Math.max(1, changes.size() / PAUSES) == 0) {
                simulation.stumble(STEPS_PER_PAUSE);
            }
        }
        simulation.drain();
        return rows(simulation, width);
    }

    /** What a reader of the sink's topic comes to hold. */
    private static List<String> rows(Simulation simulation, int width) throws IOException {
        Sink sink = (Sink) simulation.plan().lastStage().root();
        Map<Object, Map.Entry<String, String>> records = new HashMap<>();
        for (Map.Entry<String, String> record : simulation.output()) {
            if (sink.traits().table() && record.getKey().equals("none")) {
                throw new IllegalStateException("a compacted topic takes no record without a key");
            }
            records.compute(
                    sink.traits().table() ? record.getKey() : new Object(),
                    (key, old) -> record.getValue().isEmpty() ? null : record);
        }
        List<String> rows = new ArrayList<>();
        for (Map.Entry<String, String> record : records.values()) {
            ObjectNode row = (ObjectNode) JSON.readTree(record.getValue());
            String key = record.getKey().replaceFirst("@.*", "");
            if (!key.equals("none") && !key.isEmpty()) {
                JsonNode parsed = JSON.readTree(key);
                row.setAll(
                        parsed instanceof ObjectNode wrapped
                                ? wrapped
                                : JSON.createObjectNode()
                                        .set(sink.layout().keyColumns().get(0).name(), parsed));
            }
            rows.add(History.row(IntStream.range(0, width)
                    .mapToObj(column -> row.path("C" + column))
                    .<Object>map(value -> value.isTextual() ? value.asText() : value.numberValue())
                    .toList()));
        }
        return rows.stream().sorted().toList();
    }

    /** A trial that fails too, with a simpler query, fewer changes and, if that still fails, one partition. */
    Trial shrunk(BatchAnswers batch) throws SQLException {
        Trial best = this;
        int steps = 0;
        for (boolean smaller = true; smaller && steps < MAX_SHRINKING_STEPS; ) {
            smaller = false;
            for (int at = 0; at < best.simplifications() && steps < MAX_SHRINKING_STEPS; at++) {
                Trial simpler = best.simplified(at);
                if (!simpler.equals(best) && ++steps > 0 && simpler.run(batch).fault() != null) {
                    best = simpler;
                    smaller = true;
                }
            }
        }
        return best;
    }

    private int simplifications() {
        return 1 + 2 * choices.size() + 2 * history.changes().size();
    }

    private Trial simplified(int number) {
        if (number == 0) {
            return new Trial(
                    choices,
                    new History(Collections.nCopies(history.partitions().size(), 1), history.changes()),
                    schedule);
        }
        int at = (number - 1) / 2;
        boolean boldly = number % 2 == 1;
        if (at < choices.size()) {
            List<Integer> simpler = new ArrayList<>(choices);
            if (boldly) {
                simpler.subList(at, Math.min(simpler.size(), at + 1 + at % 5)).clear();
            } else {
                simpler.set(at, 0);
            }
            Choices used = new Choices(simpler);
            return new RandomQuery(used).ours().length()
                            < new RandomQuery(new Choices(choices)).ours().length()
                    ? new Trial(used.made(), history, schedule)
                    : this;
        }
        List<History.Change> fewer = new ArrayList<>(history.changes());
        int from = at - choices.size();
        fewer.subList(from, boldly ? Math.min(fewer.size(), from + 1 + fewer.size() / 4) : from + 1)
                .clear();
        return new Trial(choices, new History(history.partitions(), fewer), schedule);
    }
}
