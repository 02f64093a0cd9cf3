package io.millrace.runtime.durable;

import java.util.List;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionAbortableException;

/** What a failed transaction means. Whichever it is, the worker then takes its slots over afresh. */
enum PublishFailure {
    /** One task's records were refused. Abort, and suspend that task. */
    TASK_AT_FAULT(
            RecordTooLargeException.class,
            RecordBatchTooLargeException.class,
            InvalidRecordException.class,
            InvalidTimestampException.class,
            CorruptRecordException.class,
            InvalidTopicException.class,
            TopicAuthorizationException.class),
    /** The transaction failed, but the producer is sound. Abort. */
    ABORTABLE(CommitFailedException.class, TransactionAbortableException.class),
    /** Fenced, timed out or anything else, so the outcome may be unknown. Replace the producer, which settles it. */
    UNRELIABLE;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<Class<?>> causes;

    PublishFailure(Class<?>... causes) {
        this.causes = List.of(causes);
    }

    /** The client wraps many errors, so this looks down the chain of causes. */
    static PublishFailure of(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            for (PublishFailure kind : values()) {
                for (Class<?> type : kind.causes) {
                    if (type.isInstance(cause)) {
                        return kind;
                    }
                }
            }
        }
        return UNRELIABLE;
    }
}
