package io.millrace.planner;

import static io.millrace.sql.error.ErrorCode.ASSERTION_FAILED;

import io.millrace.planner.catalog.CatalogChange;
import io.millrace.planner.catalog.PersistentQuery;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.View;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.FunctionDescription;
import io.millrace.planner.plan.TransientPlan;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.error.SqlException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a valid statement asks its caller to do. */
public sealed interface Action {
    <R> R accept(Visitor<R> visitor);

    /** One method for each kind of action. */
    interface Visitor<R> {
        R changeCatalog(ChangeCatalog action);

        R warn(Warn action);

        R insertRow(InsertRow action);

        R changeRows(ChangeRows action);

        R runQuery(RunQuery action);

        R stopPushQuery(StopPushQuery action);

        R assertTopic(AssertTopic action);

        R assertSchema(AssertSchema action);

        R connector(Connector action);

        R listSources(ListSources action);

        R describeSource(DescribeSource action);

        R describeSources(DescribeSources action);

        R listQueries(ListQueries action);

        R explain(Explain action);

        R listTopics(ListTopics action);

        R listSettings(ListSettings action);

        R listTypes(ListTypes action);

        R listCatalog(ListCatalog action);

        R listViews(ListViews action);

        R listFunctions(ListFunctions action);

        R describeFunction(DescribeFunction action);

        R listVariables(ListVariables action);

        R setVariable(SetVariable action);

        R changeSettings(ChangeSettings action);
    }

    /**
     * Creates the topics, then appends the changes to the command topic as one command, then deletes the topics once
     * the stopped queries have let go of them. There may be no changes, as for DROP IF EXISTS.
     *
     * @param commandId ksqlDB's name for the command, such as {@code stream/`RIDES`/create}
     * @param sql the statement, normalised and with defaults filled in
     */
    record ChangeCatalog(
            List<CatalogChange> changes,
            List<NewTopic> topicsToCreate,
            List<String> topicsToDelete,
            String commandId,
            String message,
            String sql)
            implements Action {
        /** The query that this starts. */
        public Optional<PersistentQuery> startedQuery() {
            return changes.stream()
                    .flatMap(change -> change instanceof CatalogChange.StartQuery start
                            ? Stream.of(start.query())
                            : Stream.empty())
                    .findFirst();
        }

        /** The ids of the queries that this stops, hidden ones too. */
        public List<String> stoppedQueries() {
            return changes.stream()
                    .flatMap(change ->
                            change instanceof CatalogChange.StopQuery stop ? Stream.of(stop.id()) : Stream.empty())
                    .toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.changeCatalog(this);
        }
    }

    /** Does nothing, and says why. */
    record Warn(String message) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.warn(this);
        }
    }

    /**
     * Writes one record. The expressions read no columns and have their columns' types.
     *
     * @param keys one for each key column of the target's layout
     * @param values one for each value column
     * @param rowtime a BIGINT, or null for the time of writing
     */
    record InsertRow(
            Source target,
            List<Expr> keys,
            List<Expr> values,
            @Nullable Expr rowtime) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.insertRow(this);
        }
    }

    /** DELETE or UPDATE: writes a record for each row of a pull query, which has the key columns, the values unless it deletes, and then whether computing any of them failed. */
    record ChangeRows(Source target, RunQuery rows, boolean deletes) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.changeRows(this);
        }
    }

    /**
     * Runs a push or pull query. A PRINT is a push query of each record's key and value as BYTES, time and partition.
     *
     * @param keyColumns the positions of the columns that hold the result's key or window bounds
     * @param sources what it reads, left to right; for a table pull, the one table
     * @param alias the alias or name of the leftmost source, for the query's id
     */
    record RunQuery(
            TransientPlan plan, List<Column> columns, List<Integer> keyColumns, List<Source> sources, String alias)
            implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.runQuery(this);
        }
    }

    /** TERMINATE of a push query, which only the server knows. Compare ids ignoring case. */
    record StopPushQuery(String id) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.stopPushQuery(this);
        }
    }

    /** Waits until a topic exists, with the counts that are given, or until it does not. */
    record AssertTopic(
            String topic,
            boolean exists,
            @Nullable Long partitions,
            @Nullable Long replicas,
            Duration timeout) implements Action {
        /** Empty if the assertion holds now. */
        public Optional<SqlException> failure(Topics topics) {
            Topics.Description found = topics.describe(topic).orElse(null);
            String problem = null;
            if (exists != (found != null)) {
                problem = exists ? "does not exist" : "exists";
            } else if (found != null && partitions != null && partitions != found.partitions()) {
                problem = "has " + found.partitions() + " partitions, not " + partitions;
            } else if (found != null && replicas != null && replicas != found.replicas()) {
                problem = "has " + found.replicas() + " replicas, not " + replicas;
            }
            return Optional.ofNullable(problem)
                    .map(text -> SqlException.of(ASSERTION_FAILED).because("topic %s %s", topic, text));
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.assertTopic(this);
        }
    }

    /** Waits until the registry has, or lacks, a schema with the subject, the id or both. */
    record AssertSchema(@Nullable String subject, @Nullable Integer id, boolean exists, Duration timeout)
            implements Action {
        public SqlException failure() {
            return SqlException.of(ASSERTION_FAILED)
                    .because(
                            "%s schema%s%s",
                            exists ? "there is no" : "there is a",
                            subject == null ? "" : " under subject " + subject,
                            id == null ? "" : " with the id " + id);
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.assertSchema(this);
        }
    }

    /**
     * Asks something of Kafka Connect.
     *
     * @param name empty for a list
     * @param type {@code source} or {@code sink}; empty for either
     * @param conditional whether it has IF EXISTS or IF NOT EXISTS
     */
    record Connector(Verb verb, String name, String type, Map<String, String> config, boolean conditional)
            implements Action {
        public enum Verb {
            CREATE,
            DROP,
            DESCRIBE,
            LIST,
            LIST_PLUGINS
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.connector(this);
        }
    }

    /** SHOW STREAMS or SHOW TABLES. */
    record ListSources(SourceKind kind, List<Source> sources) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listSources(this);
        }
    }

    /** DESCRIBE of one stream or table. */
    record DescribeSource(Source source, boolean extended) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.describeSource(this);
        }
    }

    /** DESCRIBE STREAMS or TABLES, and their SHOW ... EXTENDED. */
    record DescribeSources(List<Source> sources, boolean extended) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.describeSources(this);
        }
    }

    /** SHOW QUERIES. The server adds its push queries. */
    record ListQueries(List<PersistentQuery> queries, boolean extended) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listQueries(this);
        }
    }

    /**
     * Describes a query.
     *
     * @param running the query, when it was named by its id
     * @param sink null for a push or pull query
     * @param plan a drawing of its stages
     */
    record Explain(
            @Nullable PersistentQuery running,
            String sql,
            List<SourceColumn> columns,
            WindowSpec.@Nullable Kind window,
            List<String> sources,
            @Nullable String sink,
            String plan)
            implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.explain(this);
        }
    }

    /** SHOW TOPICS; {@code all} includes the hidden ones. */
    record ListTopics(boolean all, boolean extended) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listTopics(this);
        }
    }

    /** SHOW PROPERTIES. */
    record ListSettings(List<Settings.Entry> settings) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listSettings(this);
        }
    }

    /** SHOW VIEWS. */
    record ListViews(List<View> views) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listViews(this);
        }
    }

    /** The statements that would recreate the catalog, in order. */
    record ListCatalog(List<Entry> statements) implements Action {
        /** The warning says why the statement might not recreate what there is. */
        public record Entry(String sql, @Nullable String warning) {}

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listCatalog(this);
        }
    }

    /** SHOW TYPES. */
    record ListTypes(Map<String, SqlType> types) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listTypes(this);
        }
    }

    /** SHOW FUNCTIONS. */
    record ListFunctions(List<FunctionDescription> functions) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listFunctions(this);
        }
    }

    /** DESCRIBE FUNCTION. */
    record DescribeFunction(FunctionDescription function) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.describeFunction(this);
        }
    }

    /** SHOW VARIABLES. The caller keeps them, since it needs them to parse. */
    record ListVariables() implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.listVariables(this);
        }
    }

    /** DEFINE, or UNDEFINE when the value is null. */
    record SetVariable(String name, @Nullable String value) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.setVariable(this);
        }
    }

    /** SET or UNSET: the settings for the statements that follow. */
    record ChangeSettings(Settings settings) implements Action {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.changeSettings(this);
        }
    }
}
