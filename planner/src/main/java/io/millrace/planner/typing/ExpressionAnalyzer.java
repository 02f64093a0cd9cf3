package io.millrace.planner.typing;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.Functions;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.Span;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Gives expressions their types and meaning. Every method throws {@code SqlException} for SQL that has none. */
public final class ExpressionAnalyzer {
    private final Functions functions;
    private final TypeResolver types;
    private final KsqlRewrites ksql;

    private final Map<String, Integer> limits;

    public ExpressionAnalyzer(Functions functions, TypeResolver types, Semantics semantics) {
        this(functions, types, semantics, Map.of());
    }

    /** {@code limits} gives, by the name of an aggregate, the last argument of its calls that have only one. */
    public ExpressionAnalyzer(
            Functions functions, TypeResolver types, Semantics semantics, Map<String, Integer> limits) {
        this.functions = functions;
        this.types = types;
        this.ksql = new KsqlRewrites(semantics);
        this.limits = limits;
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
        return Coercions.assign(
                translation(Scope.EMPTY).translate(expression), target, expression.span(), ksql.dropsUnknownFields());
    }

    /** The body of a SQL function. Arithmetic on decimals widens them, so it is rounded to the declared type. */
    public Expr returned(Expression body, Scope scope, SqlType declared) {
        Expr value = translation(scope).translate(body);
        return value.type().kind() == SqlType.Kind.DECIMAL && declared.kind() == SqlType.Kind.DECIMAL
                ? new Expr.Cast(value, declared, Expr.Cast.Mode.CHECKED)
                : coerce(value, declared, body.span());
    }

    /** Plans a processor over rows with these columns. */
    public ProcessorCalls.Resolved processor(
            Identifier name, Map<String, Expr> columns, List<Expression> constants, Span span) {
        return new ProcessorCalls(functions, name, columns, span)
                .resolve(constants.stream()
                        .map(constant -> analyze(constant, Scope.EMPTY))
                        .toList());
    }

    public boolean isAggregate(String functionName) {
        return functions.isAggregate(functionName);
    }

    public boolean isTableFunction(String functionName) {
        return functions.isTableFunction(functionName);
    }

    /** What a call of a table function gives for one row, as an ARRAY. */
    public Expr tableFunction(Expression.Call call, Scope scope) {
        Expr rows = translation(scope).resolve(call);
        Constructors.checkSettled(rows.type(), call.span());
        return rows;
    }

    /** The scope is that of the rows before they are grouped. DISTINCT is left to the caller. */
    public ResolvedAggregate aggregate(Expression.Call call, Scope scope) {
        Integer limit = limits.get(call.name().name().toUpperCase(Locale.ROOT));
        if (limit != null && call.arguments().size() == 1) {
            List<Expression> limited =
                    List.of(call.arguments().get(0), new Expression.IntegerLiteral(limit, call.span()));
            return aggregate(
                    new Expression.Call(call.name(), limited, false, call.distinct(), call.filter(), call.span()),
                    scope);
        }
        List<Expr> arguments = call.arguments().stream()
                .map(argument -> analyze(argument, scope))
                .toList();
        ResolvedAggregate plain = new AggregateCalls(functions, ksql, call, arguments).resolve();
        return call.filter() == null ? plain : plain.filtered(condition(call.filter(), scope));
    }

    private Translation translation(Scope scope) {
        return new Translation(functions, types, ksql, scope);
    }
}
