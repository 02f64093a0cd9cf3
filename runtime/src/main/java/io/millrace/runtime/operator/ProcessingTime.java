package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;
import org.jspecify.annotations.Nullable;

/** Gives each row the time at which it is processed. The context's clock follows the wall clock. */
record ProcessingTime(Row output, TaskContext context, Operator next) implements Operator {
    @Override
    public void accept(Row row, @Nullable Row before) {
        output.copy(0, row, 0, output.width());
        output.stamp(context.clock().nowMillis(), row.isTombstone());
        context.origin().streamTimeMillis = EventClock.UNSET;
        next.accept(output, null);
    }
}
