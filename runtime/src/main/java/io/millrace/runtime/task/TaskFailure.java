package io.millrace.runtime.task;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.state.StateException;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Stops a task for a reason that its user can act on. The message says what happened and what to do. */
public final class TaskFailure extends RuntimeException {
    /** A limit that the record in hand has broken, thrown where it is not known which record that is. */
    static final class OfRecord extends RuntimeException {
        OfRecord(String message) {
            super(message, null, false, false);
        }
    }

    public TaskFailure(String message) {
        super(message, null, false, false);
    }

    private TaskFailure(String message, Throwable cause) {
        super(message, cause, false, false);
    }

    /** Blames the record in hand for what an operator threw, unless the failure says all that there is to say. */
    static RuntimeException at(Origin origin, Throwable failure) {
        if (failure instanceof TaskFailure || failure instanceof SqlException || failure instanceof StateException) {
            return (RuntimeException) failure;
        }
        String where = origin.partition.topic().isEmpty()
                ? ""
                : (". This came of the record at topic %s, partition %d, offset %d. To go on without it, replace the"
                                + " query with one that filters it out")
                        .formatted(origin.partition.topic(), origin.partition.partition(), origin.offset);
        return new TaskFailure(describe(failure) + where, failure);
    }

    /** The throwable whose stack trace belongs in the log, if this failure is not one that is foreseen. */
    public static @Nullable Throwable unforeseen(Throwable failure) {
        Throwable cause = failure instanceof TaskFailure && failure.getCause() != null ? failure.getCause() : failure;
        return describe(cause).equals(cause.getMessage()) ? null : cause;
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
