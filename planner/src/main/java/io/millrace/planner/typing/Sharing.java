package io.millrace.planner.typing;

import io.millrace.planner.expr.Expr;
import java.util.function.UnaryOperator;

/** Uses a value several times while evaluating it once. */
final class Sharing {
    /** Hides no lambda's parameter, since those may not take it. */
    static final String NAME = "$";

    private Sharing() {}

    /** The body may not use a value that is shared further out. */
    static Expr share(Expr value, UnaryOperator<Expr> body) {
        return value.children().isEmpty() && value.isDeterministic()
                ? body.apply(value)
                : new Expr.Let(NAME, value, body.apply(new Expr.Variable(NAME, value.type())));
    }
}
