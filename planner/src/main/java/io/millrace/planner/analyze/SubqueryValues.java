package io.millrace.planner.analyze;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.ast.Query;
import io.millrace.sql.ast.SelectItem;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives rows the values of their IN, EXISTS and scalar subqueries. Each becomes a LEFT join to a table with at most one
 * row for each enclosing row, which changes only when the value does. As a scope it adds those values to another.
 */
final class SubqueryValues implements Scope {
    private final Environment environment;
    private final ExpressionAnalyzer analyzer;
    private final Scope outer;
    private final RowScope enclosing;
    private final Map<Expression, Expr> values = new HashMap<>();
    private Input input;

    /** {@code outer} is the scope of the input's rows, or of their groups, and {@code enclosing} has the names of their sources. */
    SubqueryValues(Input input, Scope outer, RowScope enclosing, Environment environment) {
        this.environment = environment;
        this.analyzer = environment.expressions();
        this.outer = outer;
        this.enclosing = enclosing;
        this.input = input;
    }

    /** The input with the columns that the subqueries have added, and a scope that knows their values. */
    Input input() {
        return new Input(
                input.node(),
                new Rows(analyzer, input.rows().scope().withSubqueries(values)),
                input.key(),
                input.window(),
                input.windowBounds(),
                input.equated(),
                input.named());
    }

    /** For a WHERE or HAVING, where an IN at the top need not tell NULL from FALSE. */
    void addCondition(@Nullable Expression condition) {
        Conjuncts.of(condition).forEach(each -> add(each, true));
    }

    void add(Expression expression) {
        add(expression, false);
    }

    private void add(Expression expression, boolean onlyTruth) {
        if (!contains(expression) || outer.intercept(expression) != null) {
            return;
        }
        expression.children().forEach(this::add);
        if (expression instanceof Expression.Subquery subquery && !values.containsKey(subquery)) {
            Correlation correlation = new Correlation(subquery.query(), environment, enclosing);
            if (correlation.aggregatesAll() && subquery.kind() != Expression.Subquery.Kind.SCALAR) {
                throw SqlException.at(subquery.span(), ErrorCode.NOT_SUPPORTED)
                        .because("this subquery aggregates with no GROUP BY, so it always has exactly one row")
                        .hint("Compare with its value instead, as in x = (SELECT ...).");
            }
            values.put(
                    subquery,
                    switch (subquery.kind()) {
                        case EXISTS -> exists(subquery, correlation);
                        case IN -> in(subquery, correlation, onlyTruth);
                        case SCALAR ->
                            correlation.aggregatesAll()
                                    ? aggregated(subquery, correlation)
                                    : scalar(subquery, correlation);
                    });
        }
    }

    static boolean contains(Expression expression) {
        return expression instanceof Expression.Subquery
                || expression.children().stream().anyMatch(SubqueryValues::contains);
    }

    private Expr exists(Expression.Subquery written, Correlation correlation) {
        Query query = written.query();
        boolean counts = correlation.aggregates() || query.distinct() || query.qualify() != null;
        Subquery rows = correlation.plan(
                counts
                        ? query.select()
                        : List.of(new SelectItem.Single(
                                new Expression.BooleanLiteral(true, query.span()), null, query.span())),
                query.limit() == null || (query.limit().rows() > 0 && query.offset() == 0) ? null : query.limit());
        return matches(rows.node(), ties(rows, correlation), written.span());
    }

    /** Without a match it is NULL if either side has a NULL and the subquery has rows. */
    private Expr in(Expression.Subquery written, Correlation correlation, boolean onlyTruth) {
        Subquery rows = oneColumn(written, correlation);
        List<JoinCondition.Equality> ties = ties(rows, correlation);
        JoinCondition.Equality sought =
                equality(requireNonNull(written.value()), Columns.at(rows.node().traits(), 0));
        Expr found = matches(
                rows.node(), Stream.concat(ties.stream(), Stream.of(sought)).toList(), written.span());
        if (onlyTruth || !environment.dialect().comparesNullAsUnknown()) {
            return found;
        }
        environment.readAgain(rows.node(), written.span());
        Expr isNull = new Expr.Case(
                List.of(new Expr.IsNull(sought.right())),
                List.of(Expr.Literal.TRUE),
                Expr.Literal.of(null, SqlType.BOOLEAN));
        List<JoinCondition.Equality> on = orAny(ties);
        int width = sides(on).size();
        PlanNode kinds = grouped(
                rows.node(),
                Stream.concat(sides(on).stream(), Stream.of(isNull)).toList(),
                List.of());
        PlanNode nulls =
                grouped(kinds, Columns.all(kinds.traits()).subList(0, width), List.of(Columns.count(width, analyzer)));
        Expr count = join(nulls, onLeading(on), written.span()).get(width);
        Expr unknown = new Expr.Or(List.of(
                new Expr.IsNull(sought.left()),
                new Expr.Comparison(Expr.Comparison.Operator.GREATER, count, Expr.Literal.of(0L, SqlType.BIGINT))));
        return new Expr.Case(
                List.of(found, new Expr.IsNull(count), unknown),
                List.of(Expr.Literal.TRUE, Expr.Literal.FALSE, Expr.Literal.of(null, SqlType.BOOLEAN)),
                Expr.Literal.FALSE);
    }

    /** Whether any of the rows meets the equalities. */
    private Expr matches(PlanNode rows, List<JoinCondition.Equality> equalities, Span span) {
        List<JoinCondition.Equality> on = orAny(equalities);
        List<Expr> sides = sides(on);
        Traits traits = rows.traits();
        boolean unique = traits.table()
                && !traits.key().isEmpty()
                && traits.key().stream().allMatch(column -> sides.contains(Columns.at(traits, column)));
        PlanNode table = unique
                ? Columns.project(
                        rows,
                        sides,
                        traits.key().stream()
                                .map(column -> sides.indexOf(Columns.at(traits, column)))
                                .toList())
                : grouped(rows, sides, List.of());
        return new Expr.Not(new Expr.IsNull(join(table, onLeading(on), span).get(0)));
    }

    private static List<JoinCondition.Equality> orAny(List<JoinCondition.Equality> equalities) {
        return equalities.isEmpty()
                ? List.of(new JoinCondition.Equality(Expr.Literal.TRUE, Expr.Literal.TRUE))
                : equalities;
    }

    private static List<Expr> sides(List<JoinCondition.Equality> on) {
        return on.stream().map(JoinCondition.Equality::right).distinct().toList();
    }

    /** For a table whose first columns are the {@link #sides}. */
    private static List<JoinCondition.Equality> onLeading(List<JoinCondition.Equality> on) {
        return on.stream()
                .map(each -> new JoinCondition.Equality(
                        each.left(),
                        new ColumnRef(
                                sides(on).indexOf(each.right()), each.right().type())))
                .toList();
    }

    private PlanNode grouped(PlanNode rows, List<Expr> keys, List<AggregateCall> calls) {
        Widening widened = new Widening(rows);
        List<Integer> groupBy = keys.stream().map(widened::column).toList();
        return environment.settled(Aggregate.plain(widened.node(), groupBy, calls));
    }

    private Expr scalar(Expression.Subquery written, Correlation correlation) {
        Query query = written.query();
        Subquery rows = oneColumn(written, correlation);
        PlanNode node = rows.node();
        Traits traits = node.traits();
        List<Expr> selected = Columns.all(traits).subList(0, rows.names().size());
        boolean limited = query.limit() != null && query.limit().rows() <= 1;
        boolean keyed = traits.key().stream().allMatch(column -> column > 0 && column < selected.size());
        if (limited && !environment.isFinite() && (correlation.ties().isEmpty() || !traits.table())) {
            // Its one row for each enclosing row stands at one place, or comes once.
            node = Columns.project(
                    traits.table() ? node : grouped(node, selected, List.of()),
                    selected,
                    IntStream.range(1, selected.size()).boxed().toList());
        } else if (environment.isFinite()
                ? !(limited
                        || (keyed && (correlation.aggregates() || node.walk().allMatch(SubqueryValues::keepsTableKey))))
                : !(traits.table() && keyed)) {
            throw SqlException.at(written.span(), ErrorCode.INVALID_QUERY)
                    .because("this subquery could give more than one row, which would leave its value undefined")
                    .hint(
                            "Use an aggregate such as MAX, end it with ORDER BY ... LIMIT 1, or tie it by the whole primary key.");
        }
        return join(node, ties(rows, correlation), written.span()).get(0);
    }

    private static boolean keepsTableKey(PlanNode node) {
        return node instanceof TableRead || node instanceof Project || node instanceof Filter;
    }

    /** The calls are joined, and the expression around them is computed here, since it has a value where no group matches. */
    private Expr aggregated(Expression.Subquery written, Correlation correlation) {
        Query query = written.query();
        if (query.select().size() != 1
                || !(query.select().get(0) instanceof SelectItem.Single item)
                || query.window() != null
                || (query.limit() != null && query.limit().rows() == 0)) {
            throw SqlException.at(written.span(), ErrorCode.INVALID_QUERY)
                    .because("a subquery that stands for a value must give one column and one row");
        }
        List<Expression.Call> calls =
                input.rows().aggregatesIn(item.expression()).toList();
        Subquery rows = correlation.plan(
                IntStream.range(0, calls.size())
                        .<SelectItem>mapToObj(at -> new SelectItem.Single(
                                calls.get(at), new Identifier("$CALL" + at, item.span()), item.span()))
                        .toList(),
                null);
        List<Expr> columns = join(rows.node(), ties(rows, correlation), written.span());
        for (int at = 0; at < calls.size(); at++) {
            Expr value = columns.get(at);
            String function = calls.get(at).name().name().toUpperCase(Locale.ROOT);
            boolean zero = function.equals("COUNT")
                    || function.equals("COUNT_DISTINCT")
                    || (environment.dialect().keepsEmptiedGroups()
                            && (function.equals("SUM") || function.equals("AVG")));
            values.put(
                    calls.get(at),
                    zero
                            ? new Expr.Case(
                                    List.of(new Expr.IsNull(value)),
                                    List.of(analyzer.value(
                                            new Expression.IntegerLiteral(0, item.span()), value.type())),
                                    value)
                            : value);
        }
        return analyzer.analyze(item.expression(), this);
    }

    private static Subquery oneColumn(Expression.Subquery written, Correlation correlation) {
        Subquery rows =
                correlation.plan(written.query().select(), written.query().limit());
        int selected = rows.names().size() - correlation.width();
        if (selected != 1) {
            throw SqlException.at(written.span(), ErrorCode.TYPE_MISMATCH)
                    .because("this subquery must select one column, not %d", selected);
        }
        return rows;
    }

    private List<JoinCondition.Equality> ties(Subquery rows, Correlation correlation) {
        Traits traits = rows.node().traits();
        int first = rows.names().size() - correlation.width();
        return correlation.ties().stream()
                .map(tie -> equality(tie.outer(), Columns.at(traits, first + tie.column())))
                .toList();
    }

    /** Types the comparison as any other, with a made-up name standing for the subquery's column. */
    private JoinCondition.Equality equality(Expression value, Expr column) {
        Span span = value.span();
        Expression.Column name = new Expression.Column(null, new Identifier("$SUBQUERY", span), span);
        values.put(name, column);
        Expr.Comparison compared = (Expr.Comparison) analyzer.condition(
                new Expression.Comparison(Expression.Comparison.Operator.EQUAL, value, name, span), this);
        values.remove(name);
        return new JoinCondition.Equality(compared.left(), compared.right());
    }

    /** Returns the table's columns in the joined rows. */
    private List<Expr> join(PlanNode table, List<JoinCondition.Equality> on, Span span) {
        Joins.Joined joined = new Joins(environment, span)
                .connect(
                        Join.Kind.LEFT,
                        environment.settled(input.node()),
                        table,
                        new JoinCondition(on, List.of()),
                        null);
        input = input.extended(joined, input.rows(), span);
        return Columns.all(table.traits()).stream()
                .map(column -> Columns.shifted(column, joined.rightOffset()))
                .toList();
    }

    @Override
    public @Nullable Expr intercept(Expression expression) {
        boolean own = !values.isEmpty()
                && (expression instanceof Expression.Subquery
                        || expression instanceof Expression.Call
                        || expression instanceof Expression.Column);
        Expr value = own ? values.get(expression) : null;
        return value != null ? value : outer.intercept(expression);
    }

    @Override
    public Expr column(Expression.Column column) {
        return outer.column(column);
    }

    @Override
    public Collection<String> columnNames() {
        return outer.columnNames();
    }

    @Override
    public boolean isEpochMillis(Expression.Column column) {
        return outer.isEpochMillis(column);
    }
}
