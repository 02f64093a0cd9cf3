package io.millrace.runtime.expr;

import io.millrace.runtime.row.Row;

/** A compiled expression. Used by one thread at a time. */
public interface Evaluator {
    /** Sets {@code column} of {@code output}. A failure is reported to the compiler's listener and gives NULL. */
    void evaluate(Row input, Row output, int column);
}
