package io.millrace.runtime.expr;

import io.millrace.planner.expr.Expr;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes expressions ready to run. What it returns belongs to one thread at a time. */
@SuppressWarnings("DoNotCallSuggester") // The bodies are in the next commit.
public final class ExpressionCompiler {
    /** The listener hears of each failure, on the evaluating thread. */
    public ExpressionCompiler(Consumer<RuntimeException> onFailure) {}

    public Evaluator evaluator(Expr expr) {
        throw new UnsupportedOperationException();
    }

    public Condition condition(Expr expr) {
        throw new UnsupportedOperationException();
    }

    /** The boxed value of an expression that reads no column. A failure is thrown as an {@code SqlException}. */
    public static @Nullable Object constant(Expr expr) {
        throw new UnsupportedOperationException();
    }
}
