package io.millrace.runtime.expr;

import static io.millrace.sql.error.ErrorCode.INVALID_VALUE;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.Literal;
import io.millrace.runtime.row.Row;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes expressions ready to run. What it returns belongs to one thread at a time. */
public final class ExpressionCompiler {
    private final Consumer<RuntimeException> onFailure;
    private final Row arguments;

    /** The listener hears of each failure, on the evaluating thread. */
    public ExpressionCompiler(Consumer<RuntimeException> onFailure) {
        this(onFailure, new Row(0));
    }

    /** Parameters have whatever values {@code arguments} holds when they are evaluated. */
    public ExpressionCompiler(Consumer<RuntimeException> onFailure, Row arguments) {
        this.onFailure = onFailure;
        this.arguments = arguments;
    }

    public Evaluator evaluator(Expr expr) {
        if (expr instanceof Expr.ColumnRef source) {
            int index = source.index();
            return (input, output, column) -> output.copy(column, input, index);
        }
        Node node = new NodeBuilder(onFailure, arguments).build(expr);
        return (input, output, column) -> {
            try {
                node.store(input, output, column);
            } catch (RuntimeException failure) {
                output.setNull(column);
                onFailure.accept(failure);
            }
        };
    }

    public Condition condition(Expr expr) {
        Node node = new NodeBuilder(onFailure, arguments).build(expr);
        return input -> {
            try {
                return node.isTrue(input);
            } catch (RuntimeException failure) {
                onFailure.accept(failure);
                return false;
            }
        };
    }

    /** The boxed value of an expression that reads no column. A failure is thrown as an {@code SqlException}. */
    public static @Nullable Object constant(Expr expr) {
        if (expr instanceof Literal literal) {
            return literal.value();
        }
        List<RuntimeException> failures = new ArrayList<>();
        Row result = new Row(1);
        new ExpressionCompiler(failures::add).evaluator(expr).evaluate(new Row(0), result, 0);
        if (!failures.isEmpty()) {
            RuntimeException first = failures.get(0);
            throw SqlException.of(INVALID_VALUE)
                    .because("%s", first.getMessage())
                    .causedBy(first);
        }
        return result.get(0, expr.type());
    }
}
