package io.millrace.runtime.task;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import org.apache.kafka.common.KafkaException;

/** Stops a task for a reason that its user can act on. The message says what happened and what to do. */
public final class TaskFailure extends RuntimeException {
    public TaskFailure(String message) {
        super(message, null, false, false);
    }

    /** What the client of a push or pull query is told of a failure. */
    public static SqlException forClient(Throwable failure) {
        Throwable cause = Brokers.cause(failure);
        if (cause instanceof SqlException known) {
            return known;
        }
        ErrorCode code = cause instanceof KafkaException ? ErrorCode.UNAVAILABLE : ErrorCode.QUERY_FAILED;
        return SqlException.of(code).because("%s", describe(cause)).causedBy(cause);
    }

    /** What to tell the user about anything that a task throws. */
    public static String describe(Throwable failure) {
        boolean ours =
                failure.getClass().getName().startsWith("io.millrace.") || failure instanceof ArithmeticException;
        return ours ? String.valueOf(failure.getMessage()) : failure.toString();
    }
}
