package io.millrace.runtime.local;

import io.millrace.planner.plan.TransientPlan;
import io.millrace.runtime.cluster.RowSink;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.row.Row;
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
}
