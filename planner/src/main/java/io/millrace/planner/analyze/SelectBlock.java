package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.INVALID_KEY;
import static io.millrace.sql.error.ErrorCode.INVALID_QUERY;
import static io.millrace.sql.error.ErrorCode.INVALID_WINDOW;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.WindowSpec;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.SortKey;
import io.millrace.sql.ast.Window;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.stream.Stream;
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

    private SelectBlock(Query query, Environment environment, Place place, Input from) {
        this.query = query;
        this.environment = environment;
        this.dialect = environment.dialect();
        this.expressions = environment.expressions();
        this.place = place;
        this.input = withSubqueries(from);
    }

    static Result plan(Query query, Environment environment, Place place) {
        Environment named = environment.with(query.with());
        return plan(query, named, place, new FromClause(named, query).plan(query.from()));
    }

    /** For a query whose WITH and FROM are planned already. */
    static Result plan(Query query, Environment environment, Place place, Input from) {
        try {
            return new SelectBlock(query, environment, place, from).clauses();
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

    /** Joins the subqueries that are computed for each row. Those for each group follow the aggregate. */
    private Input withSubqueries(Input from) {
        Rows rows = from.rows();
        SubqueryValues values = new SubqueryValues(from, rows.scope(), rows.scope(), environment);
        values.addCondition(query.where());
        Stream.concat(query.groupBy().stream(), query.partitionBy().stream()).forEach(values::add);
        (aggregates(query, rows) ? resultExpressions().flatMap(rows::aggregatesIn) : resultExpressions())
                .forEach(values::add);
        return values.input();
    }

    private Stream<Expression> resultExpressions() {
        Stream<Expression> items = query.select().stream()
                .flatMap(item -> item instanceof SelectItem.Single single
                        ? Stream.of(single.expression())
                        : item instanceof SelectItem.AllFields all ? Stream.of(all.struct()) : Stream.empty());
        return Stream.of(
                        items,
                        Stream.ofNullable(query.having()),
                        Stream.ofNullable(query.qualify()),
                        query.orderBy().stream().map(SortKey::expression))
                .flatMap(each -> each);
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
            // ksqlDB gives a client no row before the first input.
            boolean seeded = place != Place.CLIENT || query.emit() == null || !dialect.refusesAsKsqlDb();
            selection = grouped(new GroupScope(filtered, rows, dialect, groupBy(), window, seeded, groupsPlainly()));
            keyWindow = window == null ? null : Windows.ofKey(window);
        } else {
            List<KeyPart> key = query.partitionBy().isEmpty() ? input.key() : partitionKey(query.partitionBy(), rows);
            boolean keepsKey = query.partitionBy().isEmpty()
                    || (!key.isEmpty() && values(key).equals(values(input.key())));
            keyWindow = keepsKey ? input.window() : null;
            List<Expr> bounds = keyWindow == null ? List.of() : input.windowBounds();
            UnnestScope scope = new UnnestScope(filtered, rows);
            ResultClauses last = new ResultClauses(query, environment, scope, place);
            List<SelectList.Item> items = last.analyze(rows);
            selection = last.apply(new Selection(scope.node(), rows, items, key, bounds));
        }
        if (selection.input().traits().table() && !query.partitionBy().isEmpty()) {
            throw SqlException.at(query.partitionBy().get(0).span(), INVALID_QUERY)
                    .because("PARTITION BY gives a stream a new key, but the result of this query is a table")
                    .hint("GROUP BY sets the key of a table.");
        }
        if (!environment.isFinite()) {
            Upkeep.requireRepeatable(selection.input(), query.span());
        }
        Expr rowTime =
                aggregates || query.distinct() ? null : input.first().columns().get(SystemColumns.ROWTIME);
        return new Result(
                selection,
                selection.windowBounds().isEmpty() ? null : keyWindow,
                rows.scope().isJoin() ? null : rowTime);
    }

    /** Whether the statement's grouping is one that ksqlDB could run. */
    private boolean groupsPlainly() {
        return environment.subqueries() == 0
                && !query.distinct()
                && query.orderBy().isEmpty()
                && resultExpressions().noneMatch(each -> hasOver(each) || SubqueryValues.contains(each));
    }

    private static boolean hasOver(Expression expression) {
        return expression instanceof Expression.Over
                || expression.children().stream().anyMatch(SelectBlock::hasOver);
    }

    private PlanNode where() {
        PlanNode node = input.node();
        Expression where = query.where();
        Expr condition =
                where == null ? null : expressions.condition(where, input.rows().scope());
        if (node instanceof TableRead && where != null && dialect.checksLookupKeys()) {
            TableLookup.checkListedKeys(where, input.rows());
        }
        return condition == null ? node : new Filter(node, condition);
    }

    private Selection groupedWithSubqueries(GroupScope groups) {
        resultExpressions().flatMap(input.rows()::aggregatesIn).forEach(groups::intercept);
        Input rows = new Input(
                groups.aggregate(),
                new Rows(expressions, new RowScope(List.of())),
                groups.key(),
                null,
                groups.windowBounds(),
                List.of(),
                false);
        SubqueryValues values = new SubqueryValues(rows, groups, input.rows().scope(), environment);
        values.addCondition(query.having());
        resultExpressions().forEach(values::add);
        ResultClauses last = new ResultClauses(query, environment, values, place);
        List<SelectList.Item> items = last.analyze(input.rows());
        Input joined = values.input();
        PlanNode node = query.having() == null
                ? joined.node()
                : new Filter(joined.node(), expressions.condition(query.having(), values));
        return last.apply(new Selection(node, input.rows(), items, joined.key(), joined.windowBounds()));
    }

    private Selection grouped(GroupScope groups) {
        if (resultExpressions().anyMatch(SubqueryValues::contains)) {
            return groupedWithSubqueries(groups);
        }
        ResultClauses last = new ResultClauses(query, environment, groups, place);
        List<SelectList.Item> items = last.analyze(input.rows());
        Expr having = query.having() == null ? null : expressions.condition(query.having(), groups);
        PlanNode node = having == null ? groups.aggregate() : new Filter(groups.aggregate(), having);
        return last.apply(new Selection(node, input.rows(), items, groups.key(), groups.windowBounds()));
    }

    /** Standard semantics lets GROUP BY give an item's number, or its name if no source has such a column. */
    private List<Expression> groupBy() {
        return dialect.refusesAsKsqlDb()
                ? query.groupBy()
                : query.groupBy().stream()
                        .map(key -> {
                            if (!(key instanceof Expression.IntegerLiteral number)) {
                                return ResultClauses.unaliased(
                                        key, query, input.rows().scope());
                            }
                            if (number.value() >= 1
                                    && number.value() <= query.select().size()
                                    && query.select().stream()
                                            .limit(number.value())
                                            .allMatch(SelectItem.Single.class::isInstance)) {
                                return ((SelectItem.Single) query.select().get((int) number.value() - 1)).expression();
                            }
                            throw SqlException.at(key.span(), ErrorCode.COLUMN_NOT_FOUND)
                                    .because("the SELECT list has no expression number %d", number.value());
                        })
                        .toList();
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
        if (environment.isFinite() && (window != null || !query.partitionBy().isEmpty())) {
            throw SqlException.at(query.span(), ErrorCode.NOT_SUPPORTED)
                    .because("a pull query takes no WINDOW or PARTITION BY")
                    .hint(
                            "Add EMIT CHANGES. To count by the hour once, GROUP BY DATE_TRUNC('hour', FROM_UNIXTIME(ROWTIME)).");
        }
        if (window != null && !aggregates) {
            throw SqlException.at(window.span(), INVALID_WINDOW)
                    .because("WINDOW needs GROUP BY or an aggregate function");
        }
        if (window != null) {
            Windows.checkInput(window, input.node());
        }
        if (window == null && query.emit() == Query.Emit.FINAL) {
            throw SqlException.at(query.span(), INVALID_WINDOW)
                    .because("EMIT FINAL needs a WINDOW, because only the result of a closed window is final");
        }
    }

    static boolean aggregates(Query query, Rows rows) {
        return !query.groupBy().isEmpty()
                || query.having() != null
                || (query.qualify() != null && rows.containsAggregate(query.qualify()))
                || query.orderBy().stream().anyMatch(key -> rows.containsAggregate(key.expression()))
                || query.select().stream()
                        .anyMatch(item -> (item instanceof SelectItem.Single single
                                        && rows.containsAggregate(single.expression()))
                                || (item instanceof SelectItem.AllFields all && rows.containsAggregate(all.struct())));
    }

    private static List<Expr> values(List<KeyPart> key) {
        return key.stream().map(KeyPart::value).toList();
    }
}
