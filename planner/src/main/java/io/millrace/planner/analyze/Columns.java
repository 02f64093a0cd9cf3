package io.millrace.planner.analyze;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.typing.ExpressionAnalyzer;
import io.millrace.planner.typing.Scope;
import io.millrace.sql.SqlParser;
import io.millrace.sql.ast.Expression;
import java.util.List;
import java.util.stream.IntStream;

/** Refers to the columns of a plan node. */
final class Columns {
    private Columns() {}

    static ColumnRef at(Traits traits, int column) {
        return new ColumnRef(column, traits.schema().get(column).type());
    }

    static List<Expr> all(Traits traits) {
        return IntStream.range(0, traits.schema().size())
                .<Expr>mapToObj(column -> at(traits, column))
                .toList();
    }

    /** Computes columns that have no names of their own. */
    static Project project(PlanNode input, List<Expr> values, List<Integer> key) {
        List<SqlType.Column> schema = input.traits().schema();
        List<String> names = IntStream.range(0, values.size())
                .mapToObj(position -> values.get(position) instanceof ColumnRef copy
                        ? schema.get(copy.index()).name()
                        : "$" + (position + 1))
                .toList();
        return new Project(input, List.copyOf(values), names, List.copyOf(key));
    }

    /** Brings a value to a type that it has in common with another. */
    static Expr widened(Expr value, SqlType type) {
        return value.type().equals(type) ? value : new Expr.Cast(value, type, Expr.Cast.Mode.EXACT);
    }

    /** COUNT of a BOOLEAN column. */
    static AggregateCall count(int column, ExpressionAnalyzer analyzer) {
        return analyzer.aggregate((Expression.Call) SqlParser.parseExpression("COUNT(TRUE)"), Scope.EMPTY)
                .call()
                .withArguments(List.of(column));
    }

    /** The expression over a row that has {@code offset} more columns in front. */
    static Expr shifted(Expr expression, int offset) {
        return expression.substitute(column -> new ColumnRef(column.index() + offset, column.type()));
    }
}
