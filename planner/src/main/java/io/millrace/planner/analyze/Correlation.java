package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.NOT_SUPPORTED;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Project;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.ast.SortKey;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A subquery in an expression, apart from the equalities that tie it to the enclosing query. It is planned once for all
 * enclosing rows: its own side of each equality becomes one more column, and what it groups or limits by.
 */
final class Correlation {
    private final Query query;
    private final Environment environment;
    private final Input from;
    private final RowScope enclosing;
    private final List<Expression> local = new ArrayList<>();
    private final List<Expression> inner = new ArrayList<>();
    private final List<Tie> ties = new ArrayList<>();

    /** An expression of the enclosing query, and which of the added columns must equal it. */
    record Tie(Expression outer, int column) {}

    Correlation(Query query, Environment environment, RowScope enclosing) {
        this.query = query;
        this.environment =
                environment.nested(environment, query.span()).lookingUp().with(query.with());
        this.from = new FromClause(this.environment, query).plan(query.from());
        this.enclosing = enclosing;
        for (Expression condition : Conjuncts.of(query.where())) {
            if (!uses(condition, this::isOuter)) {
                local.add(condition);
            } else if (!(condition instanceof Expression.Comparison equal
                    && equal.operator() == Expression.Comparison.Operator.EQUAL
                    && (tie(equal.left(), equal.right()) || tie(equal.right(), equal.left())))) {
                throw SqlException.at(condition.span(), NOT_SUPPORTED)
                        .because(
                                "a subquery can be tied to the enclosing query only by equalities, each with one side over its own columns")
                        .hint("A JOIN takes any condition. Follow it with GROUP BY or DISTINCT.");
            }
        }
    }

    private boolean tie(Expression own, Expression outer) {
        Predicate<Expression.Column> isOwn = from.rows().scope()::knows;
        if (uses(own, this::isOuter) || !uses(own, isOwn) || uses(outer, isOwn)) {
            return false;
        }
        int column = (int)
                inner.stream().takeWhile(known -> !from.rows().same(known, own)).count();
        if (column == inner.size()) {
            inner.add(own);
        }
        return ties.add(new Tie(outer, column));
    }

    private boolean isOuter(Expression.Column column) {
        return !from.rows().scope().knows(column) && enclosing.knows(column);
    }

    private static boolean uses(Expression expression, Predicate<Expression.Column> which) {
        return contains(expression, each -> each instanceof Expression.Column column && which.test(column));
    }

    private static boolean contains(Expression expression, Predicate<Expression> which) {
        return which.test(expression) || expression.children().stream().anyMatch(child -> contains(child, which));
    }

    List<Tie> ties() {
        return ties;
    }

    /** How many columns {@link #plan} adds. */
    int width() {
        return inner.size();
    }

    boolean aggregates() {
        return SelectBlock.aggregates(query, from.rows());
    }

    /** Whether it has a row even for an enclosing row that nothing is tied to. */
    boolean aggregatesAll() {
        return !ties.isEmpty() && aggregates() && query.groupBy().isEmpty();
    }

    /** Its rows for all enclosing rows at once: these items, then the added columns. */
    Subquery plan(List<SelectItem> items, Query.@Nullable Limit limit) {
        Span span = query.span();
        List<SelectItem> select = new ArrayList<>(items);
        inner.forEach(own ->
                select.add(new SelectItem.Single(own, new Identifier("$TIE" + select.size(), span), span)));
        List<Expression> groupBy = new ArrayList<>(query.groupBy());
        inner.stream()
                .filter(own -> aggregates()
                        && query.groupBy().stream()
                                .noneMatch(known -> from.rows().same(known, own)))
                .forEach(groupBy::add);
        Stream<Expression> written = Stream.concat(
                items.stream()
                        .flatMap(item -> item instanceof SelectItem.Single single
                                ? Stream.of(single.expression())
                                : Stream.empty()),
                Stream.concat(Stream.ofNullable(query.having()), query.groupBy().stream()));
        written.forEach(this::check);
        boolean tied = !ties.isEmpty();
        if (tied
                && (query.qualify() != null
                        || query.offset() > 0
                        || (limit != null && query.distinct())
                        || (aggregatesAll() && query.having() != null))) {
            throw tooDeep(span);
        }
        Query untied = new Query(
                List.of(),
                query.distinct(),
                select,
                query.from(),
                query.window(),
                Conjuncts.all(local, span),
                groupBy,
                query.partitionBy(),
                query.having(),
                tied && limit != null ? firstRows(limit) : query.qualify(),
                tied || limit == null ? List.of() : query.orderBy(),
                query.emit(),
                tied ? null : limit,
                query.offset(),
                span);
        return keyedByTies(SelectBlock.plan(untied, environment, SelectBlock.Place.NESTED, from)
                .nested());
    }

    /** Where a key column is both selected and tied, the tied copy is the key. */
    private Subquery keyedByTies(Subquery rows) {
        Project result = (Project) rows.node();
        List<Expr> tied = result.expressions().subList(0, rows.names().size());
        List<Integer> key = result.key().stream()
                .map(column ->
                        Math.max(column, tied.lastIndexOf(result.expressions().get(column))))
                .distinct()
                .toList();
        return new Subquery(
                new Project(result.input(), result.expressions(), result.names(), key), rows.names(), rows.window());
    }

    private void check(Expression expression) {
        if (uses(expression, this::isOuter)) {
            throw SqlException.at(expression.span(), NOT_SUPPORTED)
                    .because("a subquery can use the enclosing query's columns only in the equalities of its WHERE")
                    .hint("Move this part of the expression out of the subquery.");
        }
        if (!ties.isEmpty() && contains(expression, Expression.Over.class::isInstance)) {
            throw tooDeep(expression.span());
        }
    }

    private static SqlException tooDeep(Span span) {
        return SqlException.at(span, NOT_SUPPORTED)
                .because(
                        "a subquery that is tied to the enclosing query cannot use OVER, QUALIFY, OFFSET, DISTINCT with LIMIT, or HAVING without GROUP BY")
                .hint("Do that in a subquery in its FROM, partitioned or grouped by the tied columns.");
    }

    /** LIMIT, for each enclosing row. */
    private Expression firstRows(Query.Limit limit) {
        Span span = limit.span();
        List<SortKey> order = query.orderBy();
        order.stream()
                .map(SortKey::expression)
                .filter(Expression.IntegerLiteral.class::isInstance)
                .findFirst()
                .ifPresent(number -> {
                    throw SqlException.at(number.span(), NOT_SUPPORTED)
                            .because("ORDER BY takes no item's number here")
                            .hint("Repeat its expression.");
                });
        Expression.Call number = new Expression.Call(new Identifier("ROW_NUMBER", span), List.of(), false, span);
        return new Expression.Comparison(
                Expression.Comparison.Operator.LESS_OR_EQUAL,
                new Expression.Over(number, inner, order, null, span),
                new Expression.IntegerLiteral(limit.rows(), span),
                span);
    }
}
