package io.millrace.runtime.expr;

import io.millrace.runtime.row.Row;

/** A compiled WHERE or HAVING clause. Used by one thread at a time. */
public interface Condition {
    /** Whether it is true. NULL is not; nor is a failure, which is reported to the compiler's listener. */
    boolean test(Row input);
}
