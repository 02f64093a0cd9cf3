package io.millrace.runtime.expr;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.TriFunction;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.ValueNodes.Variable;
import io.millrace.runtime.row.Row;
import io.millrace.sql.Limit;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a function the Java form of a lambda, which is good until the function returns. */
final class LambdaNode extends Node {

    /** The lambda in whose body this one is, at any depth; itself if there is none. It counts the calls of all. */
    private final LambdaNode outermost;

    private final Variable[] parameters;
    private final Node body;
    private final Object closure;
    private Row current = new Row(0);
    private int calls;

    LambdaNode(Variable[] parameters, @Nullable LambdaNode enclosing, Function<LambdaNode, Node> body) {
        super(SqlType.NULL);
        this.outermost = enclosing == null ? this : enclosing.outermost;
        this.parameters = parameters;
        this.body = body.apply(this);
        Function<Object, @Nullable Object> unary = first -> call(first, null, null);
        BiFunction<Object, Object, @Nullable Object> binary = (first, second) -> call(first, second, null);
        TriFunction<Object, Object, Object, Object> ternary = this::call;
        this.closure = List.of(unary, binary, ternary).get(parameters.length - 1);
    }

    @Override
    Object asObject(Row row) {
        current = row;
        calls = 0;
        return closure;
    }

    private @Nullable Object call(@Nullable Object first, @Nullable Object second, @Nullable Object third) {
        if (outermost.calls >= Limit.LAMBDA_CALLS.get()) {
            throw new EvaluationException(
                    Limit.LAMBDA_CALLS.refusal("lambdas were called for one row more than %d times"));
        }
        outermost.calls++;
        bind(0, first);
        bind(1, second);
        bind(2, third);
        return body.boxed(current);
    }

    private void bind(int position, @Nullable Object value) {
        if (position < parameters.length) {
            parameters[position].cell.set(0, parameters[position].type, value);
        }
    }
}
