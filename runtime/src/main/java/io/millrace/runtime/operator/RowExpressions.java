package io.millrace.runtime.operator;

import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.Row;
import java.util.function.Supplier;

/** Compiles one step's expressions, and knows when one that failed has made a dead letter of the row in hand. */
final class RowExpressions {
    private final ExpressionCompiler compiler;
    private boolean diverted;

    /** A table cannot do without one of its changes, so there a failure only gives NULL. */
    RowExpressions(TaskContext.Skips skips, Row arguments, boolean table) {
        this.compiler = new ExpressionCompiler(
                failure -> {
                    Supplier<String> detail = () -> String.valueOf(failure.getMessage());
                    diverted = diverted || (!table && skips.divertsFailedRow(detail));
                    if (!diverted) {
                        skips.skipped(SkipReason.FAILED_EXPRESSION, detail);
                    }
                },
                arguments);
    }

    ExpressionCompiler compiler() {
        return compiler;
    }

    /** To be asked once for each row, after its expressions. If so, it must go no further. */
    boolean hasDiverted() {
        if (!diverted) {
            return false;
        }
        diverted = false;
        return true;
    }
}
