package io.millrace.cli.migrate;

import io.millrace.cli.shell.Script;
import io.millrace.cli.shell.SqlSession;
import io.millrace.client.Failure;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A statement of a migration that does something.
 *
 * @param number from 1, not counting SET and DEFINE
 * @param settings those that the file has SET before it
 */
record Step(Migration file, int number, ParsedStatement parsed, Map<String, String> settings) {
    /** @throws Explained if the file is not SQL, or has a statement that a migration cannot run */
    static List<Step> allOf(Migration file, Map<String, String> variables) {
        List<Step> steps = new ArrayList<>();
        Map<String, String> settings = new HashMap<>();
        try {
            for (ParsedStatement parsed : SqlParser.parse(file.text(), variables)) {
                Statement statement = parsed.statement();
                if (statement instanceof Statement.SetProperty set) {
                    SqlSession.unset(settings, set.name());
                    settings.put(set.name(), set.value());
                } else if (statement instanceof Statement.UnsetProperty unset) {
                    SqlSession.unset(settings, unset.name());
                } else if (statement instanceof Statement.Select
                        || statement instanceof Statement.Print
                        || statement instanceof Statement.RunScript) {
                    throw new Explained(scriptOf(file)
                            .explain(parsed.span(), "a migration cannot hold SELECT, PRINT or RUN SCRIPT"));
                } else if (!(statement instanceof Statement.Define || statement instanceof Statement.Undefine)) {
                    steps.add(new Step(file, steps.size() + 1, parsed, Map.copyOf(settings)));
                }
            }
        } catch (SqlException e) {
            throw new Explained(scriptOf(file).explain(new Span(0, file.text().length(), 1, 1), e));
        }
        return steps;
    }

    static String key(Migration file, int number) {
        return file.version() + ":" + number;
    }

    String key() {
        return key(file, number);
    }

    /** Layout and comments do not count. */
    String checksum() {
        return Migration.checksumOf(SqlPrinter.print(parsed.statement()));
    }

    /** Whether what follows may depend on something that happens outside the catalog. */
    boolean reachesOutside() {
        return parsed.statement() instanceof Statement.CreateConnector
                || parsed.statement() instanceof Statement.AssertTopic
                || parsed.statement() instanceof Statement.AssertSchema;
    }

    Event event(String state, String error) {
        return Event.now(key(), file.name(), state, checksum(), error);
    }

    String place() {
        return file.path() + ", line " + parsed.span().line();
    }

    /** @param lead what was sent before the statement, in the same request */
    Explained explain(Failure failure, String lead) {
        return new Explained(scriptOf(file).explain(parsed.span(), failure, lead));
    }

    private static Script scriptOf(Migration file) {
        return new Script(file.path().toString(), file.text(), 0);
    }
}
