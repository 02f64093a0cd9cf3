package io.millrace.runtime.script;

import static io.millrace.sql.error.ErrorCode.ASSERTION_FAILED;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.Action;
import io.millrace.planner.Start;
import io.millrace.planner.analyze.Dialect;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.host.TestHost;
import io.millrace.runtime.host.TestHost.Message;
import io.millrace.runtime.insert.EncodedRow;
import io.millrace.runtime.insert.RowEncoder;
import io.millrace.sql.Identifiers;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The world of one test: a catalog, running queries, and how far each topic has been read by assertions. */
final class Sandbox {
    private final OfflinePlanner planner = new OfflinePlanner(Map.of());
    private final TestHost host = new TestHost(planner.registry().writerSchemas());
    private final Map<String, Integer> recordsRead = new HashMap<>();
    private final boolean restoring;

    /** The time of a row without a ROWTIME: the latest so far, unless the script has moved it. Never the wall clock. */
    private long nowMillis;

    Sandbox(boolean restoring) {
        this.restoring = restoring;
    }

    List<Statement> parse(String text) {
        return planner.parse(text);
    }

    /** Throws {@link SqlException} if the statement is wrong, a query fails on it, or it asserts what is not so. */
    void execute(Statement statement) {
        if (statement instanceof Statement.AssertValues values) {
            assertNext(values.source(), values.columns(), values.values(), false);
        } else if (statement instanceof Statement.AssertTombstone key) {
            assertNext(key.source(), key.columns(), key.values(), true);
        } else if (statement instanceof Statement.AssertSource source) {
            SourceAssertion.check(source, planner.catalog());
        } else {
            if (statement instanceof Statement.CreateSource declaration) {
                planner.addTopicOf(declaration, 1);
            }
            perform(planner.plan(statement, this::offsets));
        }
    }

    private List<Long> offsets(String topic, Start start) {
        if (start instanceof Start.Time time) {
            return List.of(host.read(topic).stream()
                    .takeWhile(record -> record.timestampMillis() < time.millis())
                    .count());
        }
        if (start instanceof Start.Offsets given) {
            return given.offsets();
        }
        throw SqlException.of(NOT_SUPPORTED).because("a test has no consumer groups");
    }

    /** An INSERT writes these bytes as its record's value, and an ASSERT VALUES expects them. */
    void executeWithValue(Statement statement, byte @Nullable [] value) {
        if (statement instanceof Statement.InsertValues && planner.plan(statement) instanceof Action.InsertRow row) {
            EncodedRow encoded = RowEncoder.encode(row, nowMillis);
            write(row.target(), new EncodedRow(encoded.key(), value, encoded.timestampMillis()));
        } else if (value != null && statement instanceof Statement.AssertValues values) {
            byte[] actual = assertNext(values.source(), values.columns(), values.values(), false)
                    .value();
            if (actual != null && !Arrays.equals(value, actual)) {
                throw SqlException.at(statement.span(), ASSERTION_FAILED)
                        .because("expected the value %s but found %s", text(value), text(actual));
            }
        } else {
            throw SqlException.at(statement.span(), NOT_SUPPORTED)
                    .because("the directive before this statement does not apply to it");
        }
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    private void perform(Action action) {
        if (action instanceof Action.ChangeCatalog change) {
            change.stoppedQueries().forEach(host::stop);
            change.topicsToDelete().forEach(host::deleteTopic);
            change.topicsToDelete().forEach(recordsRead::remove);
            change.startedQuery().ifPresent(query -> feed(() -> host.deploy(query.id(), stored(query.plan()))));
            for (CatalogChange step : change.changes()) {
                if (step instanceof CatalogChange.PauseQuery pause) {
                    feed(() -> host.setPaused(pause.id(), pause.paused()));
                }
            }
        } else if (action instanceof Action.InsertRow row) {
            write(row.target(), RowEncoder.encode(row, nowMillis));
        } else if (action instanceof Action.ChangeRows change) {
            TopicRows.changed(
                            change,
                            host.read(change.target().topic()),
                            planner.registry().writerSchemas(),
                            nowMillis)
                    .forEach(row -> write(change.target(), row));
        } else if (action instanceof Action.RunQuery || action instanceof Action.StopPushQuery) {
            throw SqlException.of(NOT_SUPPORTED)
                    .because("a test runs only persistent queries")
                    .hint("Use CREATE ... AS SELECT, then ASSERT VALUES.");
        }
    }

    /** A server runs the plan that it reads back from the command topic, so a test does too. */
    private static StagedPlan stored(StagedPlan plan) {
        try {
            return PlanJson.read(PlanJson.write(plan), StagedPlan.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(Source target, EncodedRow row) {
        moveClock(Math.max(nowMillis, row.timestampMillis()), false);
        feed(() -> host.write(target.topic(), new Message(row.timestampMillis(), row.key(), row.value(), List.of())));
    }

    private void feed(Runnable input) {
        QueryFailures.translate(input);
        if (restoring) {
            host.restore();
        }
    }

    private Message assertNext(Identifier name, List<Identifier> columns, List<Expression> values, boolean tombstone) {
        Source source = planner.catalog().require(name);
        ExpressionAnalyzer analyzer = Dialect.of(planner.settings()).expressions(planner.catalog());
        RecordValues expected = RecordValues.listed(source, columns, values, tombstone, analyzer);
        Message actual = peek(source);
        Object found = actual == null
                ? "no more records"
                : RecordValues.of(source, actual, planner.registry().writerSchemas())
                        .only(expected);
        if (actual == null || !expected.equals(found)) {
            throw SqlException.at(name.span(), ASSERTION_FAILED).because("expected %s but found %s", expected, found);
        }
        recordsRead.merge(source.topic(), 1, Integer::sum);
        return actual;
    }

    private @Nullable Message peek(Source source) {
        List<Message> records = host.read(source.topic());
        int read = recordsRead.getOrDefault(source.topic(), 0);
        return read < records.size() ? records.get(read) : null;
    }

    /** Sets the time of the rows that follow, or moves it on. */
    void moveClock(long millis, boolean relative) {
        nowMillis = relative ? nowMillis + Math.min(millis, Long.MAX_VALUE - nowMillis) : millis;
        QueryFailures.translate(() -> host.setClock(nowMillis));
    }

    /** The columns and each row are lists in parentheses. */
    void assertRows(String name, String columns, List<String> rows) {
        Source source = named(name);
        ExpressionAnalyzer analyzer = Dialect.of(planner.settings()).expressions(planner.catalog());
        List<RecordValues> others = new ArrayList<>(TopicRows.current(
                source, host.read(source.topic()), planner.registry().writerSchemas()));
        for (String row : rows) {
            Statement.AssertValues written =
                    (Statement.AssertValues) parse("ASSERT VALUES %s %s VALUES %s;".formatted(name, columns, row))
                            .get(0);
            RecordValues expected = RecordValues.listed(source, written.columns(), written.values(), false, analyzer);
            int found =
                    others.stream().map(other -> other.only(expected)).toList().indexOf(expected);
            if (found < 0) {
                throw SqlException.of(ASSERTION_FAILED).because("expected %s among %s", expected, others);
            }
            others.remove(found);
        }
        if (!others.isEmpty()) {
            throw SqlException.of(ASSERTION_FAILED).because("expected no more rows but found %s", others);
        }
    }

    void assertDrained(String name) {
        Source source = named(name);
        Message unread = peek(source);
        if (unread != null) {
            throw SqlException.of(ASSERTION_FAILED)
                    .because(
                            "expected no more records but found %s",
                            RecordValues.of(source, unread, planner.registry().writerSchemas()));
        }
    }

    /** Counts over the queries that write to a stream or table. */
    void assertSkipped(String sink, SkipReason reason, long expected) {
        long actual = planner.catalog().writers(named(sink).name()).stream()
                .mapToLong(query -> host.skipped(query.id()).getOrDefault(reason, 0L))
                .sum();
        if (actual != expected) {
            throw SqlException.of(ASSERTION_FAILED)
                    .because("expected %d skipped as %s but found %d", expected, reason, actual);
        }
    }

    private Source named(String name) {
        return planner.catalog().require(new Identifier(Identifiers.fold(name), Span.NONE));
    }
}
