package io.millrace.runtime.operator;

import io.millrace.planner.plan.PlanNode;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.Row;

/**
 * Compiles a task's expressions.
 *
 * @param arguments the values of a pull query's parameters
 */
record Compilers(TaskContext.Skips skips, Row arguments) {
    static Compilers reportingTo(TaskContext.Skips skips) {
        return reportingTo(skips, new Row(0));
    }

    static Compilers reportingTo(TaskContext.Skips skips, Row arguments) {
        return new Compilers(skips, arguments);
    }

    /** Accounts for each failure, which gives NULL. */
    ExpressionCompiler reporting() {
        return new RowExpressions(skips, arguments, true).compiler();
    }

    /** For a step that can hold back a row of a stream. */
    RowExpressions forRowsOf(PlanNode input) {
        return new RowExpressions(skips, arguments, input.traits().table());
    }

    /** For a replaced row, whose failures were reported when it arrived. */
    ExpressionCompiler quiet() {
        return new ExpressionCompiler(failure -> {}, arguments);
    }
}
