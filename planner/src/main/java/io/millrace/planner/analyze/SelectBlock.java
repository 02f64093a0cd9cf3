package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_AGGREGATE;
import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static io.millrace.sql.error.ErrorCode.INVALID_WINDOW;
import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.settings.Setting;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.Window;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans the clauses of one SELECT. */
final class SelectBlock {
    /** Who takes its rows. */
    enum Place {
        PERSISTENT,
        CLIENT,
        NESTED
    }

    /**
     * A SELECT before its columns are laid out.
     *
     * @param window the window that its key carries
     * @param rowTime the ROWTIME of its rows, if they are those of one source
     */
    record Result(
            Selection selection,
            @Nullable KeyWindow window,
            @Nullable Expr rowTime) {
        Subquery nested() {
            return new Subquery(
                    selection.withHiddenColumns(rowTime),
                    selection.items().stream().map(SelectList.Item::name).toList(),
                    window);
        }
    }

    private final Query query;
    private final Environment environment;
    private final Dialect dialect;
    private final ExpressionAnalyzer expressions;
    private final Place place;
    private final Input input;

    private SelectBlock(Query query, Environment environment, Place place) {
        this.query = query;
        this.environment = environment;
        this.dialect = environment.dialect();
        this.expressions = environment.expressions();
        this.place = place;
        this.input = new FromClause(environment).plan(query.from());
    }

    static Result plan(Query query, Environment environment, Place place) {
        if (query.distinct()
                || query.qualify() != null
                || !query.orderBy().isEmpty()
                || query.offset() > 0
                || (query.limit() != null && place != Place.CLIENT)) {
            throw SqlException.at(query.span(), NOT_SUPPORTED)
                    .because("DISTINCT, QUALIFY, ORDER BY, LIMIT and OFFSET are not supported here");
        }
        SelectBlock block = new SelectBlock(query, environment.with(query.with()), place);
        try {
            return block.clauses();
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

    private Result clauses() {
        Rows rows = input.rows();
        boolean aggregates = aggregates(query, rows);
        checkClauses(aggregates);
        PlanNode filtered = where();
        Selection selection;
        KeyWindow keyWindow;
        if (aggregates) {
            WindowSpec window =
                    query.window() == null ? null : Windows.resolve(query.window(), query.emit() == Query.Emit.FINAL);
            selection = grouped(query, new GroupScope(filtered, rows, dialect, query.groupBy(), window), rows);
            keyWindow = window == null ? null : Windows.ofKey(window);
        } else {
            List<KeyPart> key = query.partitionBy().isEmpty() ? input.key() : partitionKey(query.partitionBy(), rows);
            boolean keepsKey = query.partitionBy().isEmpty()
                    || (!key.isEmpty() && values(key).equals(values(input.key())));
            keyWindow = keepsKey ? input.window() : null;
            List<Expr> bounds = keyWindow == null ? List.of() : input.windowBounds();
            UnnestScope scope = new UnnestScope(filtered, rows);
            List<SelectList.Item> items = SelectList.analyze(query, rows, scope, dialect, place);
            selection = new Selection(scope.node(), rows, items, key, bounds);
        }
        Expr rowTime =
                aggregates || query.distinct() ? null : input.first().columns().get(SystemColumns.ROWTIME);
        return new Result(
                selection,
                selection.windowBounds().isEmpty() ? null : keyWindow,
                rows.scope().isJoin() ? null : rowTime);
    }

    private PlanNode where() {
        PlanNode node = input.node();
        Expression where = query.where();
        Expr condition =
                where == null ? null : expressions.condition(where, input.rows().scope());
        if (node instanceof TableRead all) {
            Source table = environment.catalog().source(all.table()).orElseThrow();
            if (where != null && dialect.checksLookupKeys()) {
                TableLookup.checkListedKeys(where, input.rows());
            }
            TableRead read = condition == null ? all : TableLookup.narrow(all, table, condition);
            boolean keyRange = condition != null && TableLookup.isKeyRange(table, condition);
            if (!read.isLookup() && !keyRange && !environment.settings().isOn(Setting.TABLE_SCANS)) {
                throw QueryAnalyzer.turnedOff(query, "table scans", Setting.TABLE_SCANS)
                        .hint(
                                "Give each key column one = or IN condition, or run SET '%s'='true'; first.",
                                Setting.TABLE_SCANS.key());
            }
            node = read;
        }
        return condition == null ? node : new Filter(node, condition);
    }

    private Selection grouped(Query query, GroupScope groups, Rows rows) {
        List<SelectList.Item> items = SelectList.analyze(query, rows, groups, dialect, place);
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

    private void checkClauses(boolean aggregates) {
        Window window = query.window();
        if (window != null && !aggregates) {
            throw SqlException.at(window.span(), INVALID_WINDOW).because("WINDOW needs GROUP BY");
        }
        if (window != null && input.isTable()) {
            throw SqlException.at(window.span(), INVALID_WINDOW)
                    .because(
                            "WINDOW needs a stream, and %s is a table",
                            input.first().name());
        }
        if (window == null && query.emit() == Query.Emit.FINAL) {
            throw SqlException.at(query.span(), INVALID_WINDOW)
                    .because("EMIT FINAL needs a WINDOW, because only the result of a closed window is final");
        }
        if (!query.partitionBy().isEmpty() && (aggregates || input.isTable())) {
            throw SqlException.at(query.partitionBy().get(0).span(), INVALID_QUERY)
                    .because("PARTITION BY gives a stream a new key, but the result of this query is a table")
                    .hint("GROUP BY sets the key of a table.");
        }
    }

    static boolean aggregates(Query query, Rows rows) {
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
}
