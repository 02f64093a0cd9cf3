package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;
import static io.millrace.sql.error.ErrorCode.TOPIC_NOT_FOUND;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.Interval;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the statements that name a topic instead of a stream or table. */
final class TopicStatements {
    private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(10);
    private static final FormatSpec RAW =
            new FormatSpec(Format.KAFKA.name(), false, Map.of(FormatSpec.PRINTED, "true"));

    private TopicStatements() {}

    /** The limit is that of the records to read, of which the caller shows the first and every interval-th after. */
    static Action print(Statement.Print statement, Context context) {
        String topic = statement.topic();
        int partitions = context.topics()
                .describe(topic)
                .orElseThrow(() -> SqlException.at(statement.span(), TOPIC_NOT_FOUND)
                        .because("topic %s does not exist", topic)
                        .hint("Topic names are case-sensitive. SHOW TOPICS lists them."))
                .partitions();
        Column key = new Column("KEY", SqlType.BYTES);
        Column value = new Column("VALUE", SqlType.BYTES);
        List<Column> columns =
                List.of(key, value, new Column("ROWTIME", SqlType.BIGINT), new Column("ROWPARTITION", SqlType.INTEGER));
        Source source = new Source(
                topic,
                SourceKind.STREAM,
                List.of(SourceColumn.key(key), SourceColumn.value(value)),
                topic,
                partitions,
                RAW,
                null,
                RAW,
                null,
                Source.Origin.READ_ONLY,
                "");
        Scan scan = new Scan(
                topic,
                topic,
                source.layout(),
                Stream.of(Scan.Part.KEY, Scan.Part.VALUE, Scan.Part.ROWTIME, Scan.Part.ROWPARTITION)
                        .map(part -> new Scan.Read(part, 0, null))
                        .toList(),
                null,
                statement.fromBeginning(),
                new Traits(columns, List.of(0), false, Partitioning.arbitrary(partitions)));
        Integer shown = statement.limit();
        long limit = shown == null ? Long.MAX_VALUE : Math.max(0, (shown - 1L) * statement.interval() + 1);
        TransientPlan plan = new TransientPlan(TransientPlan.Kind.PRINT, scan, limit, false, Strictness.LENIENT);
        return new Action.RunQuery(plan, columns, List.of(0), List.of(source), "PRINT");
    }

    static Action assertion(Statement.AssertTopic statement, Context context) {
        WithClause with = WithClause.of(statement);
        Duration timeout = timeout(statement.timeout(), Setting.ASSERT_TOPIC_MILLIS, statement.span(), context);
        return new Action.AssertTopic(
                statement.topic(),
                statement.exists(),
                with.number(Name.PARTITIONS, 1, Integer.MAX_VALUE).orElse(null),
                with.number(Name.REPLICAS, 1, Short.MAX_VALUE).orElse(null),
                timeout);
    }

    static Action assertion(Statement.AssertSchema statement, Context context) {
        return new Action.AssertSchema(
                statement.subject(),
                statement.id(),
                statement.exists(),
                timeout(statement.timeout(), Setting.ASSERT_SCHEMA_MILLIS, statement.span(), context));
    }

    private static Duration timeout(@Nullable Interval given, Setting usual, Span span, Context context) {
        Duration timeout = Duration.ofMillis(
                given == null ? Long.parseLong(context.settings().get(usual).orElseThrow()) : given.toMillis());
        if (timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw SqlException.at(span, LIMIT_EXCEEDED)
                    .because("an assertion can wait for at most %d minutes", LONGEST_TIMEOUT.toMinutes());
        }
        return timeout;
    }
}
