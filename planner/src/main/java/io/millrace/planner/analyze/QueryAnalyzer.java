package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_AGGREGATE;
import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static io.millrace.sql.error.ErrorCode.INVALID_WINDOW;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;

import io.millrace.planner.catalog.Catalog;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Settings;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.Window;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.function.ToIntFunction;

/** Turns a SELECT into a relational tree. Persistent, push and pull queries differ only in their leaves and root. */
public final class QueryAnalyzer {
    private final Catalog catalog;
    private final Settings settings;
    private final Dialect dialect;
    private final ExpressionAnalyzer expressions;
    private final ToIntFunction<Source> partitions;

    /** {@code partitions} gives the partition count that a source's topic has now. */
    public QueryAnalyzer(Catalog catalog, Settings settings, ToIntFunction<Source> partitions) {
        this.catalog = catalog;
        this.settings = settings;
        this.dialect = Dialect.of(settings);
        this.expressions = dialect.expressions(catalog);
        this.partitions = partitions;
    }

    /** A query that fills a topic. Its columns are the key, the window's bounds if it has one, then the values. */
    public AnalyzedQuery persistent(Query query) {
        if (query.limit() != null) {
            throw SqlException.at(query.limit().span(), INVALID_QUERY)
                    .because("a persistent query runs until it is terminated, so it takes no LIMIT");
        }
        FromClause.Input input = from(query, this::follow);
        Source first = firstSource(input);
        if (first.isTable() && first.window() != null) {
            throw SqlException.at(query.from().span(), NOT_SUPPORTED)
                    .because("a persistent query cannot read %s, because it is windowed", first.describe())
                    .hint("Declare a windowed stream on its topic, and read that.");
        }
        if (query.groupBy().isEmpty() && aggregates(query, input.rows())) {
            throw SqlException.at(query.span(), INVALID_AGGREGATE)
                    .because("a persistent query that aggregates needs GROUP BY, which gives its table a key");
        }
        return select(query, input, true);
    }

    /** A query with EMIT. */
    public AnalyzedQuery push(Query query) {
        return select(query, from(query, this::follow), false);
    }

    /** A query without EMIT, over the records that a stream has or the rows that a table has now. */
    public AnalyzedQuery pull(Query query) {
        FromClause.Input input = from(
                query,
                (source, lookedUp) -> source.isTable()
                        ? Scans.currentRows(source)
                        : Scans.allColumns(source, partitions.applyAsInt(source), true));
        if (input.rows().scope().isJoin()
                || query.window() != null
                || !query.partitionBy().isEmpty()
                || aggregates(query, input.rows())) {
            throw SqlException.at(query.span(), NOT_SUPPORTED)
                    .because("a pull query cannot join, aggregate, or use WINDOW or PARTITION BY")
                    .hint("Add EMIT CHANGES, or keep the result with CREATE ... AS SELECT and query that.");
        }
        if (!firstSource(input).isTable() && !settings.isOn(Setting.STREAM_PULLS)) {
            throw turnedOff(query, "pull queries on streams", Setting.STREAM_PULLS);
        }
        return select(query, input, false);
    }

    private FromClause.Input from(Query query, FromClause.Leaves leaves) {
        if (!query.with().isEmpty()
                || query.distinct()
                || query.qualify() != null
                || !query.orderBy().isEmpty()
                || query.offset() > 0) {
            throw SqlException.at(query.span(), NOT_SUPPORTED)
                    .because("WITH, DISTINCT, QUALIFY, ORDER BY and OFFSET are not supported");
        }
        return new FromClause(catalog, dialect, expressions, leaves).plan(query.from());
    }

    /** A table that is looked up is always read whole, or rows would silently find no match. */
    private PlanNode follow(Source source, boolean lookedUp) {
        boolean fromBeginning = lookedUp
                || settings.is(Setting.AUTO_OFFSET_RESET, "earliest")
                || (source.isTable() && !settings.is(Setting.AUTO_OFFSET_RESET, "latest"));
        return Scans.allColumns(source, partitions.applyAsInt(source), fromBeginning);
    }

    private AnalyzedQuery select(Query query, FromClause.Input input, boolean persistent) {
        try {
            return clauses(query, input, persistent);
        } catch (SqlException e) {
            throw e.code() == ErrorCode.COLUMN_NOT_FOUND && missesAlias(e, query)
                    ? e.hint("A name given in SELECT is not known elsewhere in the query. Repeat its expression.")
                    : e;
        }
    }

    private static boolean missesAlias(SqlException notFound, Query query) {
        return query.select().stream()
                .anyMatch(item -> item instanceof SelectItem.Single single
                        && single.alias() != null
                        && (notFound.span().start() < item.span().start()
                                || notFound.span().start() >= item.span().end())
                        && notFound.getMessage()
                                .endsWith(" column " + single.alias().name()));
    }

    private AnalyzedQuery clauses(Query query, FromClause.Input input, boolean persistent) {
        Rows rows = input.rows();
        boolean aggregates = aggregates(query, rows);
        checkClauses(query, aggregates, firstSource(input));
        PlanNode filtered = where(query, input);
        Selection selection;
        KeyWindow keyWindow;
        if (aggregates) {
            WindowSpec window =
                    query.window() == null ? null : Windows.resolve(query.window(), query.emit() == Query.Emit.FINAL);
            selection =
                    grouped(query, new GroupScope(filtered, rows, dialect, query.groupBy(), window), rows, persistent);
            keyWindow = window == null ? null : Windows.ofKey(window);
        } else {
            List<KeyPart> key = query.partitionBy().isEmpty() ? input.key() : partitionKey(query.partitionBy(), rows);
            boolean keepsKey = query.partitionBy().isEmpty()
                    || (!key.isEmpty() && values(key).equals(values(input.key())));
            keyWindow = keepsKey ? firstSource(input).window() : null;
            List<Expr> bounds = keyWindow == null ? List.of() : input.windowBounds();
            UnnestScope scope = new UnnestScope(filtered, rows);
            List<SelectList.Item> items = SelectList.analyze(query, rows, scope, dialect, persistent);
            selection = new Selection(scope.node(), rows, items, key, bounds);
        }
        List<Binding> bindings = rows.scope().bindings();
        return new AnalyzedQuery(
                persistent ? selection.keyFirst(selectSpan(query)) : selection.asWritten(),
                bindings.stream().map(Binding::source).toList(),
                bindings.get(0).alias(),
                keyWindow);
    }

    private PlanNode where(Query query, FromClause.Input input) {
        PlanNode node = input.node();
        Expression where = query.where();
        Expr condition =
                where == null ? null : expressions.condition(where, input.rows().scope());
        if (node instanceof TableRead all) {
            if (where != null && dialect.checksLookupKeys()) {
                TableLookup.checkListedKeys(where, input.rows());
            }
            TableRead read = condition == null ? all : TableLookup.narrow(all, firstSource(input), condition);
            boolean keyRange = condition != null && TableLookup.isKeyRange(firstSource(input), condition);
            if (!read.isLookup() && !keyRange && !settings.isOn(Setting.TABLE_SCANS)) {
                throw turnedOff(query, "table scans", Setting.TABLE_SCANS)
                        .hint(
                                "Give each key column one = or IN condition, or run SET '%s'='true'; first.",
                                Setting.TABLE_SCANS.key());
            }
            node = read;
        }
        return condition == null ? node : new Filter(node, condition);
    }

    private Selection grouped(Query query, GroupScope groups, Rows rows, boolean persistent) {
        List<SelectList.Item> items = SelectList.analyze(query, rows, groups, dialect, persistent);
        Expr having = query.having() == null ? null : expressions.condition(query.having(), groups);
        if (!groups.hasCalls()) {
            throw SqlException.at(query.span(), INVALID_AGGREGATE)
                    .because("GROUP BY and HAVING need an aggregate function in SELECT or HAVING")
                    .hint("Add one, such as COUNT(*).");
        }
        Expr occupied = groups.canEmpty() && !dialect.keepsEmptiedGroups()
                ? expressions.condition(SqlParser.parseExpression("COUNT(*) > 0"), groups)
                : null;
        PlanNode aggregate = groups.aggregate();
        if (aggregate.inputs().get(0).traits().table() && !aggregate.walk().allMatch(PlanNode::isDeterministic)) {
            throw SqlException.at(query.span(), INVALID_AGGREGATE)
                    .because("an aggregate of a table must take back rows as it added them, so what it reads cannot"
                            + " depend on the clock or on chance")
                    .hint("Keep those rows with CREATE TABLE ... AS SELECT, and aggregate that table.");
        }
        PlanNode all = occupied == null ? aggregate : new Filter(aggregate, occupied);
        PlanNode node = having == null ? all : new Filter(all, having);
        return new Selection(node, rows, items, groups.key(), groups.windowBounds());
    }

    private static List<KeyPart> partitionKey(List<Expression> partitionBy, Rows rows) {
        for (Expression expression : partitionBy) {
            if (expression instanceof Expression.NullLiteral) {
                if (partitionBy.size() > 1) {
                    throw SqlException.at(expression.span(), INVALID_KEY)
                            .because("PARTITION BY NULL removes the key, so it takes no other expression");
                }
                return List.of();
            }
        }
        return rows.key(partitionBy, "PARTITION BY");
    }

    private static void checkClauses(Query query, boolean aggregates, Source first) {
        Window window = query.window();
        if (window != null && !aggregates) {
            throw SqlException.at(window.span(), INVALID_WINDOW).because("WINDOW needs GROUP BY");
        }
        if (window != null && first.isTable()) {
            throw SqlException.at(window.span(), INVALID_WINDOW)
                    .because("WINDOW needs a stream, and %s is a table", first.name());
        }
        if (window == null && query.emit() == Query.Emit.FINAL) {
            throw SqlException.at(query.span(), INVALID_WINDOW)
                    .because("EMIT FINAL needs a WINDOW, because only the result of a closed window is final");
        }
        if (!query.partitionBy().isEmpty() && (aggregates || first.isTable())) {
            throw SqlException.at(query.partitionBy().get(0).span(), INVALID_QUERY)
                    .because("PARTITION BY gives a stream a new key, but the result of this query is a table")
                    .hint("GROUP BY sets the key of a table.");
        }
    }

    private static boolean aggregates(Query query, Rows rows) {
        return !query.groupBy().isEmpty()
                || query.having() != null
                || query.select().stream()
                        .anyMatch(item -> (item instanceof SelectItem.Single single
                                        && rows.containsAggregate(single.expression()))
                                || (item instanceof SelectItem.AllFields all && rows.containsAggregate(all.struct())));
    }

    private static List<Expr> values(List<KeyPart> key) {
        return key.stream().map(KeyPart::value).toList();
    }

    private static Source firstSource(FromClause.Input input) {
        return input.rows().scope().bindings().get(0).source();
    }

    private static Span selectSpan(Query query) {
        List<SelectItem> items = query.select();
        return items.get(0).span().to(items.get(items.size() - 1).span());
    }

    private static SqlException turnedOff(Query query, String what, Setting setting) {
        return SqlException.at(query.span(), INVALID_QUERY).because("%s are turned off by %s", what, setting.key());
    }
}
