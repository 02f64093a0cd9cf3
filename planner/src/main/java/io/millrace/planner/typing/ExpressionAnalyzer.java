package io.millrace.planner.typing;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.Functions;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.Span;
import java.util.List;

/** Gives expressions their types and meaning. Every method throws {@code SqlException} for SQL that has none. */
public final class ExpressionAnalyzer {
    private final Functions functions;
    private final TypeResolver types;
    private final KsqlRewrites ksql;

    public ExpressionAnalyzer(Functions functions, TypeResolver types, Semantics semantics) {
        this.functions = functions;
        this.types = types;
        this.ksql = new KsqlRewrites(semantics);
    }

    /** A bare NULL has the type {@link SqlType#NULL}. An aggregate call that the scope does not intercept is refused. */
    public Expr analyze(Expression expression, Scope scope) {
        Expr expr = translation(scope).translate(expression);
        Constructors.checkSettled(expr.type(), expression.span());
        return expr;
    }

    /** A WHERE or HAVING clause: a BOOLEAN of which it only matters whether it is true. */
    public Expr condition(Expression expression, Scope scope) {
        return Translation.asCondition(translation(scope).expect(SqlType.BOOLEAN, expression, "a condition"));
    }

    /** Brings a value to a column's type without loss, as INSERT VALUES and the keys of a lookup need. */
    public Expr coerce(Expr value, SqlType target, Span span) {
        return Coercions.assign(value, target, span);
    }

    /** Analyses a constant for a column, whose type also settles that of {@code ARRAY[]} or {@code STRUCT(a := NULL)}. */
    public Expr value(Expression expression, SqlType target) {
        return coerce(translation(Scope.EMPTY).translate(expression), target, expression.span());
    }

    public boolean isAggregate(String functionName) {
        return functions.isAggregate(functionName);
    }

    /** The scope is that of the rows before they are grouped. */
    public ResolvedAggregate aggregate(Expression.Call call, Scope scope) {
        List<Expr> arguments = call.arguments().stream()
                .map(argument -> analyze(argument, scope))
                .toList();
        return new AggregateCalls(functions, ksql, call, arguments).resolve();
    }

    private Translation translation(Scope scope) {
        return new Translation(functions, types, ksql, scope);
    }
}
