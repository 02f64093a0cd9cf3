package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.json.PlanJson;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.rule.AwaitFutures;
import io.millrace.planner.schema.Schemas;
import io.millrace.planner.settings.Settings;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.stream.Stream;

/** Decides what a statement means. It changes nothing, so planning is also the dry run. */
public final class Planner {
    /** A command is one Kafka record, and every node holds all of them. */
    private static final int MAX_CHANGE_MEBIBYTES = 3;

    private Planner() {}

    /**
     * Validates a statement and says what to do.
     *
     * @throws SqlException if the statement is wrong
     */
    public static Action plan(Statement statement, Catalog catalog, Topics topics, Settings settings) {
        try {
            Action action = statement.accept(new StatementPlanner(new Context(catalog, topics, settings)));
            if (action instanceof Action.RunQuery query && query.plan().kind() != TransientPlan.Kind.PUSH) {
                AwaitFutures.refuseIn(query.plan().root());
            }
            return action instanceof Action.ChangeCatalog command ? storable(command) : action;
        } catch (SqlException e) {
            throw e.orAt(statement.span());
        }
    }

    /** All that a WITH clause can hold, in one statement or another. */
    public static List<String> propertyNames() {
        return Stream.of(WithClause.Name.values()).map(WithClause.Name::name).toList();
    }

    /** The stream or table, with the ids of the schemas that inserted rows are to cite. */
    public static Source writable(Source target, Schemas schemas) {
        return SchemaChoice.writable(target, schemas);
    }

    /**
     * Starts the hidden query that a table needs when {@link Catalog#servingQuery} finds none.
     *
     * @throws SqlException if the table's topic is gone
     */
    public static Action.ChangeCatalog startReading(Source table, Catalog catalog, Topics topics) {
        int partitions =
                new Context(catalog, topics, Settings.DEFAULTS).topicOf(table).partitions();
        PersistentQuery query = TableReaders.query(table, partitions, catalog);
        return storable(new Action.ChangeCatalog(
                List.of(new CatalogChange.StartQuery(query)),
                List.of(),
                List.of(),
                "table/`" + table.name() + "`/execute",
                "Created query with ID " + query.id(),
                table.sql()));
    }

    private static Action.ChangeCatalog storable(Action.ChangeCatalog command) {
        if (!command.changes().stream().allMatch(change -> PlanJson.fits(change, MAX_CHANGE_MEBIBYTES << 20))) {
            throw SqlException.of(LIMIT_EXCEEDED)
                    .because(
                            "what this creates is nested too deeply to store, or takes more than %d MiB",
                            MAX_CHANGE_MEBIBYTES)
                    .hint("Use fewer columns, or simpler types and expressions.");
        }
        return command;
    }
}
