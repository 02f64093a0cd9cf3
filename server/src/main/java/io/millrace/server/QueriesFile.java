package io.millrace.server;

import io.millrace.planner.Action;
import io.millrace.planner.StandingScript;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.runtime.engine.Engine;
import io.millrace.server.boot.FileProblem;
import io.millrace.server.boot.StartupException;
import io.millrace.sql.ParsedStatement;
import io.millrace.sql.SqlParser;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The script with which a node starts. */
record QueriesFile(Path path, List<ParsedStatement> script) {
    private static final Logger LOG = LoggerFactory.getLogger(QueriesFile.class);

    static QueriesFile read(Path path, Settings settings) {
        try {
            String text = Files.readString(path);
            return new QueriesFile(
                    path,
                    StandingScript.prepare(
                            settings.isOn(Setting.VARIABLES)
                                    ? SqlParser.parse(text)
                                    : SqlParser.parseWithoutVariables(text)));
        } catch (IOException e) {
            throw new StartupException("Cannot read the queries file " + path + ": " + FileProblem.describe(e), e);
        } catch (SqlException e) {
            throw explain(path, e);
        }
    }

    void applyTo(Engine engine, Settings settings) {
        try {
            engine.establish(script, settings, outcome -> {
                if (outcome.action() instanceof Action.ChangeCatalog change) {
                    LOG.info("{}, line {}: {}", path, outcome.statement().span().line(), change.message());
                }
            });
        } catch (SqlException e) {
            throw explain(path, e);
        }
    }

    private static StartupException explain(Path path, SqlException error) {
        String place = error.span().isKnown() ? ", line " + error.span().line() : "";
        String hint = error.hint() == null ? "" : " " + error.hint();
        return new StartupException(path + place + ": " + error.getMessage() + "." + hint, error);
    }
}
