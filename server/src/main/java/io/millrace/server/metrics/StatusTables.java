package io.millrace.server.metrics;

import static io.millrace.planner.type.SqlType.BIGINT;
import static io.millrace.planner.type.SqlType.BOOLEAN;
import static io.millrace.planner.type.SqlType.INTEGER;
import static io.millrace.planner.type.SqlType.STRING;
import static io.millrace.planner.type.SqlType.TIMESTAMP;

import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.cluster.Vitals;
import io.millrace.runtime.read.SystemTable;
import io.millrace.runtime.status.Monitor;
import io.millrace.runtime.status.NodeStatus;
import io.millrace.runtime.status.QueryStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The system tables that say what the metrics do. None waits for Kafka, since pull queries share their threads. */
final class StatusTables {
    /** Something of a query, or of a meter. */
    private record Part<W, P>(W whole, P part) {}

    /** A table of one row for each of some things. */
    private static final class Table<T> {
        private final Supplier<Stream<T>> things;
        private final List<SqlType.Column> columns = new ArrayList<>();
        private final List<Function<T, @Nullable Object>> values = new ArrayList<>();

        Table(Supplier<Stream<T>> things) {
            this.things = things;
        }

        Table<T> column(String name, SqlType type, Function<T, @Nullable Object> value) {
            columns.add(new SqlType.Column(name, type));
            values.add(value);
            return this;
        }

        SystemTable named(String name) {
            return new SystemTable(
                    name,
                    List.copyOf(columns),
                    catalog -> things.get().map(this::row).toList());
        }

        private List<@Nullable Object> row(T thing) {
            List<@Nullable Object> row = new ArrayList<>();
            values.forEach(value -> row.add(value.apply(thing)));
            return row;
        }
    }

    private final Monitor monitor;

    private StatusTables(Monitor monitor) {
        this.monitor = monitor;
    }

    static List<SystemTable> of(Monitor monitor, MeterRegistry meters) {
        StatusTables tables = new StatusTables(monitor);
        return List.of(
                tables.queries(), tables.tasks(), tables.operators(), tables.skips(), tables.nodes(), meters(meters));
    }

    private SystemTable queries() {
        Table<QueryStatus> table = new Table<>(() -> monitor.recent().stream())
                .column("QUERY_ID", STRING, query -> query.query().id())
                .column("STATE", STRING, query -> query.state().name())
                .column("SINK_NAME", STRING, query -> query.query().sink());
        for (QueryFact fact : QueryFact.values()) {
            table.column(fact.name(), BIGINT, fact.value::apply);
        }
        return table.column(
                        "LAST_ERROR",
                        STRING,
                        query ->
                                query.lastFailure().map(Vitals.Failure::message).orElse(null))
                .column(
                        "LAST_ERROR_AT",
                        TIMESTAMP,
                        query -> query.lastFailure()
                                .map(failure -> Instant.ofEpochMilli(failure.atMillis()))
                                .orElse(null))
                .column(
                        "LAST_SKIPPED",
                        STRING,
                        query -> query.lastSkip().map(Vitals.Failure::message).orElse(null))
                .column("STATEMENT", STRING, query -> query.query().sql())
                .named("MILLRACE_QUERIES");
    }

    private <P> Table<Part<String, P>> byQuery(Function<QueryStatus, List<P>> parts) {
        return new Table<Part<String, P>>(() -> monitor.recent().stream()
                        .flatMap(query -> parts.apply(query).stream()
                                .map(part -> new Part<>(query.query().id(), part))))
                .column("QUERY_ID", STRING, Part::whole);
    }

    private SystemTable tasks() {
        return byQuery(QueryStatus::tasks)
                .column("STAGE", INTEGER, task -> task.part.report().stage())
                .column("PARTITION_ID", INTEGER, task -> task.part.report().partition())
                .column("STATE", STRING, task -> task.part.report().status().name())
                .column("NODE", STRING, task -> task.part.owner())
                .column("STANDBYS", STRING, task -> String.join(",", task.part.standbys()))
                .column("LAG_RECORDS", BIGINT, task -> task.part.lag())
                .column("RESTORE_LAG_RECORDS", BIGINT, task -> task.part.restoreLag())
                .column(
                        "STATE_BYTES",
                        BIGINT,
                        task -> task.part.report().vitals().stateBytes())
                .column("ERROR", STRING, task -> task.part.report().error())
                .named("MILLRACE_TASKS");
    }

    private SystemTable operators() {
        return byQuery(QueryStatus::operators)
                .column("STAGE", INTEGER, operator -> operator.part.stage())
                .column("OPERATOR_ID", INTEGER, operator -> operator.part.number())
                .column("PARENT_ID", INTEGER, operator -> operator.part.parent() < 0 ? null : operator.part.parent())
                .column("DESCRIPTION", STRING, operator -> operator.part.description())
                .column("ROWS_IN", BIGINT, operator -> operator.part.rowsIn())
                .column("ROWS_OUT", BIGINT, operator -> operator.part.rowsOut())
                .named("MILLRACE_OPERATORS");
    }

    private SystemTable skips() {
        record Skips(SkipReason reason, long skipped, long deadLetters) {}
        return this.<Skips>byQuery(query -> Stream.of(SkipReason.values())
                        .map(reason -> new Skips(reason, query.skipped(reason), query.deadLetters(reason)))
                        .filter(skips -> skips.skipped + skips.deadLetters > 0)
                        .toList())
                .column("REASON", STRING, skips -> skips.part.reason.name())
                .column("SKIPPED", BIGINT, skips -> skips.part.skipped)
                .column("DEAD_LETTERS", BIGINT, skips -> skips.part.deadLetters)
                .named("MILLRACE_SKIPPED");
    }

    private SystemTable nodes() {
        return new Table<>(() -> monitor.nodes().stream())
                .column("NODE", STRING, NodeStatus::address)
                .column("NODE_ID", STRING, NodeStatus::id)
                .column("STATE", STRING, node -> node.state().name())
                .column("IS_LOCAL", BOOLEAN, NodeStatus::local)
                .column("WORKERS", INTEGER, NodeStatus::workers)
                .column("SLOTS", INTEGER, NodeStatus::slots)
                .named("MILLRACE_NODES");
    }

    private static SystemTable meters(MeterRegistry meters) {
        return new Table<Part<Meter.Id, Measurement>>(() -> meters.getMeters().stream()
                        .flatMap(meter -> StreamSupport.stream(meter.measure().spliterator(), false)
                                .map(measurement -> new Part<>(meter.getId(), measurement))))
                .column(
                        "NAME",
                        STRING,
                        meter -> meter.whole.getConventionName(meters.config().namingConvention()))
                .column(
                        "LABELS",
                        STRING,
                        meter -> meter.whole.getTags().stream()
                                .map(tag -> tag.getKey() + "=" + tag.getValue())
                                .collect(Collectors.joining(",")))
                .column("STATISTIC", STRING, meter -> meter.part.getStatistic().name())
                .column("READING", SqlType.DOUBLE, meter -> meter.part.getValue())
                .named("MILLRACE_METRICS");
    }
}
