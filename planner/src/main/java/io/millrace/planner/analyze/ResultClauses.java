package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.SortKey;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a SELECT does to its rows once they are filtered and grouped: OVER, QUALIFY, DISTINCT, and ORDER BY with LIMIT.
 * As a scope it is that of QUALIFY and ORDER BY, which also know the names that the SELECT list gives.
 */
final class ResultClauses implements Scope {
    private final Query query;
    private final ExpressionAnalyzer analyzer;
    private final Dialect dialect;
    private final SelectBlock.Place place;
    private final boolean finite;
    private final OverScope over;
    private List<SelectList.Item> items = List.of();
    private @Nullable Expr qualify;
    private List<SortKeys.Key> orderBy = List.of();

    /** The scope is that of the rows, or of their groups. */
    ResultClauses(Query query, Environment environment, Scope scope, SelectBlock.Place place) {
        this.query = query;
        this.analyzer = environment.expressions();
        this.dialect = environment.dialect();
        this.place = place;
        this.finite = environment.isFinite();
        this.over = new OverScope(scope, analyzer, environment.prefersTables());
        RankLimit.in(query.qualify(), name -> unaliased(name, query, scope)).ifPresent(over::limit);
    }

    /** Returns the SELECT list. It comes before the inner scope builds its node, since it may add calls to that. */
    List<SelectList.Item> analyze(Rows rows) {
        items = SelectList.analyze(query, rows, over, dialect, place);
        qualify = query.qualify() == null ? null : analyzer.condition(query.qualify(), this);
        orderBy = SortKeys.analyze(query.orderBy(), this::sortValue);
        return items;
    }

    /** A bare name or a number in ORDER BY is first of all an item. */
    private Expr sortValue(Expression key) {
        if (key instanceof Expression.IntegerLiteral position) {
            if (position.value() < 1 || position.value() > items.size()) {
                throw SqlException.at(key.span(), ErrorCode.COLUMN_NOT_FOUND)
                        .because("the SELECT list has no item number %d", position.value());
            }
            return items.get((int) position.value() - 1).value();
        }
        Expr value = items.stream()
                .filter(item -> isNamed(key, item.name()))
                .findFirst()
                .map(SelectList.Item::value)
                .orElseGet(() -> analyzer.analyze(key, this));
        if (query.distinct() && items.stream().noneMatch(item -> item.value().equals(value))) {
            throw SqlException.at(key.span(), ErrorCode.INVALID_QUERY)
                    .because("with DISTINCT, ORDER BY can use only what is selected");
        }
        return value;
    }

    /** {@code selected} is the SELECT list over the rows of the inner scope. */
    Selection apply(Selection selected) {
        Selection rows = windowed(selected);
        List<SortKeys.Key> keys =
                orderBy.stream().map(key -> key.rebound(over::placed)).toList();
        if (query.distinct()) {
            List<Expr> values =
                    rows.items().stream().map(SelectList.Item::value).distinct().toList();
            UnaryOperator<Expr> column = value -> new ColumnRef(values.indexOf(value), value.type());
            rows = distinct(rows, values, column);
            keys = keys.stream().map(key -> key.rebound(column)).toList();
        }
        boolean nested = place == SelectBlock.Place.NESTED;
        if (finite) {
            boolean streams = keys.isEmpty() && query.offset() == 0 && !(nested && query.limit() != null);
            return streams && !rows.input().traits().table() ? rows : collected(rows, keys);
        }
        if (query.limit() != null && (nested || !keys.isEmpty())) {
            return first(rows, keys, query.limit().rows());
        }
        if (query.offset() > 0 || (!nested && !keys.isEmpty())) {
            throw SqlException.at(query.span(), ErrorCode.INVALID_QUERY)
                    .because("a result that goes on changing can be sorted only to keep its first rows")
                    .hint("Write both ORDER BY and LIMIT.");
        }
        return rows;
    }

    private Selection windowed(Selection selected) {
        PlanNode node = over.over(selected.input());
        boolean rekeys = node != selected.input() && node.traits().table();
        List<KeyPart> below = new ArrayList<>(selected.key());
        for (int bound = 0; bound < selected.windowBounds().size(); bound++) {
            Identifier name = new Identifier(SystemColumns.WINDOW_BOUNDS.get(bound), query.span());
            below.add(new KeyPart(
                    List.of(new Expression.Column(null, name, query.span())),
                    selected.windowBounds().get(bound)));
        }
        return new Selection(
                qualify == null ? node : new Filter(node, over.placed(qualify)),
                selected.rows(),
                rebound(selected.items(), over::placed),
                rekeys ? over.key(node, below) : selected.key(),
                rekeys ? List.of() : selected.windowBounds());
    }

    private static Selection distinct(Selection rows, List<Expr> values, UnaryOperator<Expr> column) {
        rows.items()
                .forEach(item -> ColumnTypes.requireKeyType(
                        item.value().type(), item.written().span()));
        List<SelectList.Item> firsts = values.stream()
                .map(value -> rows.items().stream()
                        .filter(item -> item.value().equals(value))
                        .findFirst()
                        .orElseThrow())
                .toList();
        Widening widened = new Widening(rows.input());
        List<Integer> groupBy = values.stream().map(widened::column).toList();
        PlanNode node = Aggregate.plain(widened.node(), groupBy, List.of());
        return new Selection(
                node,
                rows.rows(),
                rebound(rows.items(), column),
                firsts.stream()
                        .map(item -> new KeyPart(List.of(item.written()), column.apply(item.value())))
                        .toList(),
                List.of());
    }

    /** The final rows of a pull query or of one of its subqueries. */
    private Selection collected(Selection rows, List<SortKeys.Key> keys) {
        Widening widened = new Widening(rows.input());
        List<SortKey> order = keys.stream().map(key -> key.in(widened)).toList();
        long limit = query.limit() == null ? Collect.ALL : query.limit().rows();
        return new Selection(
                new Collect(widened.node(), order, query.offset(), limit),
                rows.rows(),
                rows.items(),
                rows.key(),
                rows.windowBounds());
    }

    /** A table of the first rows, whose key is their place. */
    private Selection first(Selection rows, List<SortKeys.Key> keys, long limit) {
        Widening widened = new Widening(rows.input());
        List<SortKey> order = keys.stream().map(key -> key.in(widened)).toList();
        PlanNode top = new Rank(
                widened.node(),
                List.of(),
                order,
                Rank.Numbering.ROW_NUMBER,
                Math.max(1, limit + query.offset()),
                false,
                0,
                0);
        Expr number = new ColumnRef(top.traits().schema().size() - 1, SqlType.BIGINT);
        Expr wanted = limit == 0
                ? Expr.Literal.FALSE
                : new Expr.Comparison(
                        Expr.Comparison.Operator.GREATER,
                        number,
                        Expr.Literal.of((long) query.offset(), SqlType.BIGINT));
        return new Selection(
                limit > 0 && query.offset() == 0 ? top : new Filter(top, wanted),
                rows.rows(),
                rows.items(),
                List.of(new KeyPart(List.of(), number)),
                List.of());
    }

    private static List<SelectList.Item> rebound(List<SelectList.Item> items, UnaryOperator<Expr> moved) {
        return items.stream()
                .map(item -> new SelectList.Item(item.name(), item.written(), moved.apply(item.value())))
                .toList();
    }

    /** What an alias stands for, unless a source has a column of that name; else the expression itself. */
    static Expression unaliased(Expression expression, Query query, Scope scope) {
        for (SelectItem item : query.select()) {
            if (item instanceof SelectItem.Single single
                    && single.alias() != null
                    && isNamed(expression, single.alias().name())
                    && !scope.columnNames().contains(single.alias().name())) {
                return single.expression();
            }
        }
        return expression;
    }

    private static boolean isNamed(Expression expression, String name) {
        return expression instanceof Expression.Column column
                && column.source() == null
                && column.name().name().equals(name);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Expr intercept(Expression expression) {
        Expression meant = unaliased(expression, query, over);
        return meant == expression ? over.intercept(expression) : analyzer.analyze(meant, over);
    }

    @Override
    public Expr column(Expression.Column column) {
        return over.column(column);
    }

    @Override
    public Collection<String> columnNames() {
        return over.columnNames();
    }

    @Override
    public boolean isEpochMillis(Expression.Column column) {
        return over.isEpochMillis(column);
    }
}
