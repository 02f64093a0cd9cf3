package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;

/** Decides what a statement means. It changes nothing, so planning is also the dry run. */
@SuppressWarnings("DoNotCallSuggester") // The bodies are in the next commit.
public final class Planner {
    private Planner() {}

    /**
     * Validates a statement and says what to do.
     *
     * @throws SqlException if the statement is wrong
     */
    public static Action plan(Statement statement, Catalog catalog, Topics topics, Settings settings) {
        throw SqlException.at(statement.span(), NOT_SUPPORTED).because("Millrace does not run this statement");
    }

    /** The plan of a query that makes a table readable from its own topic. */
    public static StagedPlan keepReadable(Source table) {
        throw SqlException.of(NOT_SUPPORTED).because("%s cannot be read", table.describe());
    }

    /** Starts the hidden query that a table needs when {@link Catalog#servingQuery} finds none. */
    public static Action.ChangeCatalog startReading(Source table, Catalog catalog, Topics topics) {
        throw SqlException.of(NOT_SUPPORTED).because("%s cannot be read", table.describe());
    }
}
