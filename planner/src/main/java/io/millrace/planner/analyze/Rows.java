package io.millrace.planner.analyze;

import static io.millrace.sql.error.ErrorCode.DUPLICATE_NAME;
import static io.millrace.sql.error.ErrorCode.INVALID_AGGREGATE;
import static io.millrace.sql.error.ErrorCode.LIMIT_EXCEEDED;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.sql.SqlPrinter;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Analyses expressions over the rows of a query's sources. */
record Rows(ExpressionAnalyzer analyzer, RowScope scope) {
    /** A bound that keeps matching SELECT items against keys quick. */
    private static final int MAX_KEY_COLUMNS = 100;

    Expr analyze(Expression expression) {
        return analyzer.analyze(expression, scope);
    }

    boolean isAggregate(Expression expression) {
        return expression instanceof Expression.Call call
                && analyzer.isAggregate(call.name().name());
    }

    boolean containsAggregate(Expression expression) {
        if (isAggregate(expression)) {
            return true;
        }
        for (Expression child : expression.children()) {
            if (containsAggregate(child)) {
                return true;
            }
        }
        return false;
    }

    /** The outermost calls. */
    Stream<Expression.Call> aggregatesIn(Expression expression) {
        return isAggregate(expression)
                ? Stream.of((Expression.Call) expression)
                : expression.children().stream().flatMap(this::aggregatesIn);
    }

    /** Whether an expression repeats a known one, however its columns are qualified. */
    boolean same(Expression known, Expression other) {
        return sameShape(known, other)
                && (spansRows(known)
                        ? SqlPrinter.same(known, other)
                        : analyze(known).equals(analyze(other)));
    }

    /** Whether it has an aggregate, OVER or the bound of a new window, and so no meaning over a single row. */
    boolean spansRows(Expression expression) {
        if (expression instanceof Expression.Column column) {
            String name = column.name().name();
            return SystemColumns.WINDOW_BOUNDS.contains(name)
                    && !scope.columnNames().contains(name);
        }
        return expression instanceof Expression.Over
                || isAggregate(expression)
                || expression.children().stream().anyMatch(this::spansRows);
    }

    /** The expressions of a GROUP BY or PARTITION BY clause, which become a key. */
    List<KeyPart> key(List<Expression> expressions, String clause) {
        if (expressions.size() > MAX_KEY_COLUMNS) {
            throw SqlException.at(expressions.get(MAX_KEY_COLUMNS).span(), LIMIT_EXCEEDED)
                    .because("%s takes at most %d expressions", clause, MAX_KEY_COLUMNS);
        }
        List<KeyPart> key = new ArrayList<>();
        for (Expression expression : expressions) {
            if (containsAggregate(expression)) {
                throw SqlException.at(expression.span(), INVALID_AGGREGATE)
                        .because("%s cannot use an aggregate function", clause);
            }
            Expr value = analyze(expression);
            ColumnTypes.requireKeyType(value.type(), expression.span());
            if (key.stream()
                    .anyMatch(earlier -> earlier.value().equals(value)
                            && sameShape(earlier.spellings().get(0), expression))) {
                throw SqlException.at(expression.span(), DUPLICATE_NAME)
                        .because("%s lists %s twice", clause, SqlPrinter.print(expression));
            }
            key.add(new KeyPart(List.of(expression), value));
        }
        return key;
    }

    /**
     * Tells most expressions apart without analysing them, and keeps apart those that only analysis makes equal, such
     * as {@code k} and {@code AS_VALUE(k)}.
     */
    private static boolean sameShape(Expression left, Expression right) {
        if (!left.getClass().equals(right.getClass()) || !name(left).equals(name(right))) {
            return false;
        }
        List<Expression> leftChildren = left.children();
        List<Expression> rightChildren = right.children();
        if (leftChildren.size() != rightChildren.size()) {
            return false;
        }
        for (int i = 0; i < leftChildren.size(); i++) {
            if (!sameShape(leftChildren.get(i), rightChildren.get(i))) {
                return false;
            }
        }
        return true;
    }

    private static String name(Expression expression) {
        if (expression instanceof Expression.Column column) {
            return column.name().name();
        }
        return expression instanceof Expression.Call call ? call.name().name().toUpperCase(Locale.ROOT) : "";
    }
}
