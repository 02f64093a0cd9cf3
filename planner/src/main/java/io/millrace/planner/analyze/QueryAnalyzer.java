package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.View;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.rule.ApplyLifetimes;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.ast.Statement;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a SELECT into a relational tree. Persistent, push and pull queries differ only in their leaves and root. */
public final class QueryAnalyzer {
    private final Catalog catalog;
    private final Settings settings;
    private final ToIntFunction<Source> partitions;

    /** {@code partitions} gives the partition count that a source's topic has now. */
    public QueryAnalyzer(Catalog catalog, Settings settings, ToIntFunction<Source> partitions) {
        this.catalog = catalog;
        this.settings = settings;
        this.partitions = partitions;
    }

    /** A query that fills a topic. Its columns are the key, the window's bounds if it has one, then the values. */
    public AnalyzedQuery persistent(Query query, SourceKind wanted) {
        AnalyzedQuery plain = persistent(query, false);
        boolean couldBeTable =
                !plain.root().traits().table() && plain.root().walk().anyMatch(Grouping.class::isInstance);
        return wanted == SourceKind.TABLE && couldBeTable ? persistent(query, true) : plain;
    }

    private AnalyzedQuery persistent(Query query, boolean prefersTables) {
        if (query.limit() != null && query.orderBy().isEmpty()) {
            throw SqlException.at(query.limit().span(), INVALID_QUERY)
                    .because("a persistent query runs until it is terminated, so it takes no LIMIT without ORDER BY");
        }
        Environment environment = new Environment(catalog, settings, this::follow, prefersTables);
        SelectBlock.Result result = SelectBlock.plan(query, environment, SelectBlock.Place.PERSISTENT);
        boolean strict = environment.dialect().refusesAsKsqlDb()
                && environment.subqueries() == 0
                && !query.distinct()
                && query.qualify() == null
                && query.orderBy().isEmpty()
                && result.selection()
                        .input()
                        .walk()
                        .noneMatch(node -> node instanceof Over
                                || node instanceof Changes
                                || (node instanceof Aggregate groups
                                        && groups.calls().isEmpty()));
        Project root = result.selection().keyFirst();
        boolean pairs = root.walk().anyMatch(node -> node instanceof Join join && join.method() == Join.Method.MANY);
        if (strict && !pairs && result.selection().selectsOnlyKey()) {
            throw SqlException.at(selectSpan(query), INVALID_QUERY)
                    .because("the result has no value columns")
                    .hint("Select something besides the key; AS_VALUE(key) copies the key into the value.");
        }
        return analyzed(
                root,
                result,
                environment,
                !strict || (query.groupBy().isEmpty() && query.partitionBy().isEmpty()));
    }

    /** A query with EMIT. */
    public AnalyzedQuery push(Query query) {
        return forClient(query, new Environment(catalog, settings, this::follow));
    }

    /**
     * A query without EMIT, over the records that streams have and the rows that tables have now.
     *
     * @param systemTables their columns by name
     */
    public AnalyzedQuery pull(Query query, Map<String, List<SqlType.Column>> systemTables) {
        Environment.Leaves leaves = (source, lookedUp) -> source.isTable()
                ? Scans.currentRows(source)
                : Scans.allColumns(source, partitions.applyAsInt(source), true);
        AnalyzedQuery analyzed = forClient(query, new Environment(catalog, settings, leaves, true, systemTables));
        if (!analyzed.sources().stream().allMatch(Source::isTable) && !settings.isOn(Setting.STREAM_PULLS)) {
            throw turnedOff(query, "pull queries on streams", Setting.STREAM_PULLS);
        }
        return analyzed;
    }

    /** The read of just the rows that a condition on them can match. Refuses a scan where those are turned off. */
    public TableRead narrow(TableRead read, @Nullable Expr condition) {
        Source table = catalog.source(read.table()).orElseThrow();
        TableRead narrowed = condition == null ? read : TableLookup.narrow(read, table, condition);
        boolean keyRange = condition != null && TableLookup.isKeyRange(table, condition);
        boolean lookup = narrowed.isLookup()
                && !(condition != null
                        && Dialect.of(settings).checksLookupKeys()
                        && TableLookup.comparesKeyTwice(table, condition));
        if (!lookup && !keyRange && !settings.isOn(Setting.TABLE_SCANS)) {
            throw SqlException.of(INVALID_QUERY)
                    .because("table scans are turned off by %s", Setting.TABLE_SCANS.key())
                    .hint(
                            "Give each key column one = or IN condition, or run SET '%s'='true'; first.",
                            Setting.TABLE_SCANS.key());
        }
        return narrowed;
    }

    /** Checks the query of a view. */
    public View view(Statement.CreateView statement) {
        Environment environment = new Environment(catalog, settings, this::follow);
        Subquery result = Subquery.plan(statement.query(), environment.nested(null, statement.span()))
                .renamed(statement.columns());
        List<String> uses = Stream.concat(
                        environment.sources().stream().map(Source::name), environment.views().stream())
                .toList();
        return new View(statement.name().name(), SqlPrinter.print(statement), uses, result.columns());
    }

    private static AnalyzedQuery forClient(Query query, Environment environment) {
        SelectBlock.Result result = SelectBlock.plan(query, environment, SelectBlock.Place.CLIENT);
        return analyzed(result.selection().asWritten(), result, environment, false);
    }

    private static AnalyzedQuery analyzed(
            Project root, SelectBlock.Result result, Environment environment, boolean derivesKey) {
        Settings settings = environment.settings();
        return new AnalyzedQuery(
                (Project) new ApplyLifetimes(settings.millis(Setting.TTL), settings.millis(Setting.GRACE_PERIOD))
                        .apply(root),
                environment.sources(),
                result.selection().rows().scope().bindings().get(0).alias(),
                result.window(),
                derivesKey);
    }

    /** A table that is looked up is always read whole, or rows would silently find no match. */
    private PlanNode follow(Source source, boolean lookedUp) {
        boolean fromBeginning = lookedUp
                || settings.is(Setting.AUTO_OFFSET_RESET, "earliest")
                || (source.isTable() && !settings.is(Setting.AUTO_OFFSET_RESET, "latest"));
        return Scans.allColumns(source, partitions.applyAsInt(source), fromBeginning);
    }

    private static Span selectSpan(Query query) {
        List<SelectItem> items = query.select();
        return items.get(0).span().to(items.get(items.size() - 1).span());
    }

    private static SqlException turnedOff(Query query, String what, Setting setting) {
        return SqlException.at(query.span(), INVALID_QUERY).because("%s are turned off by %s", what, setting.key());
    }
}
