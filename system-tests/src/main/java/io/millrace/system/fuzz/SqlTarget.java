package io.millrace.system.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.Planner;
import io.millrace.planner.Topics;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.script.OfflinePlanner;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.Secrets;
import io.millrace.sql.SqlParser;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.SqlSplitter;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Any text gives plans or an error meant for the user, and what parses prints as SQL that parses. */
final class SqlTarget implements Consumer<byte[]> {
    private static final String CATALOG = """
            CREATE STREAM s (k INT KEY, a STRING, n BIGINT, d DECIMAL(6, 2), t TIMESTAMP, l ARRAY<INT>,
              m MAP<STRING, DOUBLE>, p STRUCT<x INT, y BYTES>) WITH (kafka_topic='s', partitions=2, format='JSON');
            CREATE STREAM r (a STRING KEY, n INT) WITH (kafka_topic='r', partitions=1, format='JSON');
            CREATE TABLE u (k INT PRIMARY KEY, a STRING, n INT) WITH (kafka_topic='u', partitions=2, format='JSON');
            CREATE TABLE w AS SELECT a, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY a;
            CREATE VIEW v AS SELECT k, n + 1 AS n FROM u;""";
    private static final List<Settings> SEMANTICS =
            List.of(Settings.DEFAULTS, Settings.DEFAULTS.with("millrace.sql.semantics", "standard"));

    private final OfflinePlanner declared = new OfflinePlanner(Map.of());
    private final Topics topics;

    SqlTarget() {
        declared.parse(CATALOG).forEach(declared::plan);
        Map<String, Integer> partitions = declared.partitionCounts();
        topics = name -> Optional.ofNullable(partitions.get(name)).map(count -> new Topics.Description(count, 1, -1));
    }

    @Override
    public void accept(byte[] input) {
        String text = new String(input, UTF_8);
        SqlSplitter.split(text);
        Secrets.maskStatement(text);
        try {
            for (ParsedStatement parsed : SqlParser.parse(text)) {
                requireParses(SqlPrinter.print(parsed.statement()));
                Planner.plan(parsed.statement(), declared.catalog(), topics, SEMANTICS.get(input.length % 2));
            }
        } catch (SqlException refusal) {
            if (refusal.span().start() > text.length()) {
                throw new AssertionError("the error lies outside the text", refusal);
            }
        }
    }

    private static void requireParses(String printed) {
        try {
            SqlParser.parseWithoutVariables(printed + ";");
        } catch (SqlException e) {
            if (e.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw new AssertionError("it prints as " + printed, e);
            }
        }
    }
}
