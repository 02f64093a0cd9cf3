package io.millrace.planner.function;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import java.util.List;

/**
 * A function written in SQL. A call is replaced by its body, so a running query keeps the function as it was.
 *
 * @param body reads each parameter as a variable, under {@link #variable}'s name for it
 */
public record Routine(String name, List<SqlType.Column> parameters, Expr body, String sql) {
    /** No lambda's parameter has such a name, and no other function's. */
    public static String variable(String function, String parameter) {
        return "`" + function + "`." + parameter;
    }

    /** The arguments have the types of the parameters. */
    public Expr applyTo(List<Expr> arguments) {
        Expr applied = body;
        for (int at = arguments.size() - 1; at >= 0; at--) {
            applied = new Expr.Let(variable(name, parameters.get(at).name()), arguments.get(at), applied);
        }
        return applied;
    }

    FunctionDescription describe() {
        List<FunctionDescription.Argument> arguments = parameters.stream()
                .map(parameter -> new FunctionDescription.Argument(
                        parameter.name(), parameter.type().toString(), false))
                .toList();
        return new FunctionDescription(
                name,
                FunctionDescription.Kind.SCALAR,
                "OTHER",
                sql,
                "",
                "",
                List.of(new FunctionDescription.Variant(arguments, body.type().toString(), "")),
                new FunctionDescription.Provenance("SQL", "", ""));
    }
}
