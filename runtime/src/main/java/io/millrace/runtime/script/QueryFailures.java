package io.millrace.runtime.script;

import io.millrace.extension.EvaluationException;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;

/** Tells a query that its data has stopped from a fault of ours, which no test may count as the error it expects. */
public final class QueryFailures {
    private QueryFailures() {}

    /** Runs work that feeds queries, and throws the first kind of failure as a {@link SqlException}. */
    public static void translate(Runnable work) {
        try {
            work.run();
        } catch (TaskFailure | EvaluationException | FormatException | ArithmeticException failure) {
            throw SqlException.of(ErrorCode.QUERY_FAILED)
                    .because("a query stopped: %s", failure.getMessage())
                    .causedBy(failure);
        }
    }
}
