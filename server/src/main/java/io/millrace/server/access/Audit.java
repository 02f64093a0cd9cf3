package io.millrace.server.access;

import io.millrace.runtime.engine.Engine;
import io.millrace.runtime.engine.Outcome;
import io.millrace.runtime.engine.Session;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.Secrets;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs who changed what, and who failed to sign in. Of a write it logs the target only, since rows may be private. */
public final class Audit {
    private static final Logger LOG = LoggerFactory.getLogger(Audit.class);
    private static final int MOST_CHARS = 4_000;

    private Audit() {}

    /** Runs a script, if the caller may run all of it. */
    public static void execute(
            Caller caller, Engine engine, List<ParsedStatement> script, Session session, Consumer<Outcome> onOutcome) {
        caller.require(script);
        try {
            engine.execute(script, session, outcome -> {
                note(caller, "ran", outcome.statement());
                onOutcome.accept(outcome);
            });
        } catch (SqlException e) { // After a timeout it may have had its effect even so.
            script.stream()
                    .filter(statement -> statement.span().start() <= e.span().start())
                    .reduce((earlier, later) -> later)
                    .ifPresent(statement -> note(caller, "got " + e.code() + " for", statement));
            throw e;
        }
    }

    static void note(Caller caller, String verb, ParsedStatement parsed) {
        Privilege needed = Privilege.neededBy(parsed.statement());
        if (needed != Privilege.READ) {
            // Not as it was written, or a long comment could push its target out of the log.
            String text = write(parsed.statement())
                    .orElseGet(() -> Secrets.maskStatement(SqlPrinter.print(parsed.statement())));
            note(caller, needed, verb + " " + text);
        }
    }

    /** Without authentication, a line for each write would say nothing. */
    public static void note(Caller caller, Privilege needed, String deed) {
        if (needed == Privilege.ADMIN
                || (needed == Privilege.WRITE && !caller.name().isEmpty())) {
            LOG.info("{} {}", caller, deed.length() > MOST_CHARS ? deed.substring(0, MOST_CHARS) + "..." : deed);
        }
    }

    static void note(String event) {
        LOG.info("{}", event);
    }

    private static Optional<String> write(Statement statement) {
        if (statement instanceof Statement.InsertValues insert) {
            return Optional.of("INSERT INTO " + insert.target().name());
        }
        if (statement instanceof Statement.Update update) {
            return Optional.of("UPDATE " + update.target().name());
        }
        return statement instanceof Statement.Delete delete
                ? Optional.of("DELETE FROM " + delete.target().name())
                : Optional.empty();
    }
}
