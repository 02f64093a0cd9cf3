package io.millrace.planner.typing;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.function.Functions;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.error.Span;

/** Gives expressions their types and meaning. Every method throws {@code SqlException} for SQL that has none. */
@SuppressWarnings("DoNotCallSuggester") // The bodies are in the next commit.
public final class ExpressionAnalyzer {
    public ExpressionAnalyzer(Functions functions, TypeResolver types, Semantics semantics) {}

    /** A bare NULL has the type {@link SqlType#NULL}. An aggregate call that the scope does not intercept is refused. */
    public Expr analyze(Expression expression, Scope scope) {
        throw new UnsupportedOperationException();
    }

    /** A WHERE or HAVING clause: a BOOLEAN of which it only matters whether it is true. */
    public Expr condition(Expression expression, Scope scope) {
        throw new UnsupportedOperationException();
    }

    /** Brings a value to a column's type without loss, as INSERT VALUES and the keys of a lookup need. */
    public Expr coerce(Expr value, SqlType target, Span span) {
        throw new UnsupportedOperationException();
    }

    public boolean isAggregate(String functionName) {
        throw new UnsupportedOperationException();
    }

    /** The scope is that of the rows before they are grouped. */
    public ResolvedAggregate aggregate(Expression.Call call, Scope scope) {
        throw new UnsupportedOperationException();
    }
}
