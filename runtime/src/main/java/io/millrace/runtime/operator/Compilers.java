package io.millrace.runtime.operator;

import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.Row;

/**
 * Compiles a task's expressions.
 *
 * @param reporting accounts for each failure
 * @param quiet for a replaced row, whose failures were reported when it arrived
 */
record Compilers(ExpressionCompiler reporting, ExpressionCompiler quiet) {
    static Compilers reportingTo(TaskContext.Skips skips) {
        return reportingTo(skips, new Row(0));
    }

    static Compilers reportingTo(TaskContext.Skips skips, Row arguments) {
        return new Compilers(
                new ExpressionCompiler(
                        failure ->
                                skips.skipped(SkipReason.FAILED_EXPRESSION, () -> String.valueOf(failure.getMessage())),
                        arguments),
                new ExpressionCompiler(failure -> {}, arguments));
    }
}
