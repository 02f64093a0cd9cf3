package io.millrace.runtime.operator;

import io.millrace.planner.plan.Numbered;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.Row;
import org.jspecify.annotations.Nullable;

/** Gives each row of a stream the next number. */
final class NumberRows implements Operator {
    private final Arrivals arrivals;
    private final TaskContext.Skips skips;
    private final Row output;
    private final Operator next;

    NumberRows(Numbered node, int storeId, TaskContext context, Operator next) {
        this.arrivals = new Arrivals(context.store(), storeId);
        this.skips = context.skips();
        this.output = new Row(node.traits().schema().size());
        this.next = next;
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            skips.skipped(SkipReason.NULL_VALUE, () -> "it has no value");
            return;
        }
        output.copy(0, row, 0, row.width());
        output.setLong(row.width(), arrivals.next());
        output.stamp(row.timeMillis(), false);
        next.accept(output, null);
    }

    @Override
    public void flush() {
        arrivals.flush();
    }
}
