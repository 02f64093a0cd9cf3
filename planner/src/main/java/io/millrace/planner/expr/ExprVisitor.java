package io.millrace.planner.expr;

/** One method for each kind of expression. */
public interface ExprVisitor<R> {
    R columnRef(Expr.ColumnRef node);

    R literal(Expr.Literal node);

    R parameter(Expr.Parameter node);

    R variable(Expr.Variable node);

    R let(Expr.Let node);

    R lambda(Expr.Lambda node);

    R arithmetic(Expr.Arithmetic node);

    R comparison(Expr.Comparison node);

    R in(Expr.In node);

    R like(Expr.Like node);

    R and(Expr.And node);

    R or(Expr.Or node);

    R not(Expr.Not node);

    R isNull(Expr.IsNull node);

    R isTrue(Expr.IsTrue node);

    R caseOf(Expr.Case node);

    R cast(Expr.Cast node);

    R notNull(Expr.NotNull node);

    R attempt(Expr.Try node);

    R field(Expr.Field node);

    R subscript(Expr.Subscript node);

    R construct(Expr.Construct node);

    R call(Expr.Call node);
}
