package io.millrace.runtime.local;

import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.task.TaskFailure;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The end of a push or pull query: hands rows to the client's sink, up to the limit. */
final class ResultRows implements Operator {
    private final RowSink sink;
    private final boolean keepsTombstones;
    private long left;

    ResultRows(TransientPlan plan, RowSink sink) {
        this.sink = sink;
        this.keepsTombstones = plan.root().traits().table() || plan.kind() == TransientPlan.Kind.PRINT;
        this.left = plan.limit();
    }

    boolean isLimitReached() {
        return left == 0;
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        // In a stream, a record without a value is no row.
        if (left > 0 && (keepsTombstones || !row.isTombstone())) {
            left--;
            sink.accept(row);
        }
    }

    /** A full sink counts as much, which ends the task's turn. */
    @Override
    public long heldBytes() {
        return sink.isFull() ? Integer.MAX_VALUE : 0;
    }

    /** What a client is told of a failure. */
    static RuntimeException forClient(Throwable failure) {
        Throwable cause = Brokers.cause(failure);
        if (cause instanceof SqlException known) {
            return known;
        }
        ErrorCode code = cause instanceof KafkaException ? ErrorCode.UNAVAILABLE : ErrorCode.QUERY_FAILED;
        return SqlException.of(code).because("%s", TaskFailure.describe(cause)).causedBy(cause);
    }
}
