package io.millrace.runtime.task;

import io.millrace.planner.plan.TimeColumn;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.Timestamps;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.Row;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads event time from a column. */
final class EventTime {
    private final int column;
    private final String name;
    private final @Nullable ToLongFunction<String> parser;

    EventTime(TimeColumn time, Traits traits) {
        this.column = time.column();
        this.name = traits.schema().get(column).name();
        this.parser = time.pattern() == null ? null : Timestamps.parser(time.pattern());
    }

    boolean isNull(Row row) {
        return row.isNull(column);
    }

    /** The time, or a negative number after reporting why there is none. */
    long of(Row row, TaskContext.Skips skips) {
        return of(row, skips, skips);
    }

    /** Tells {@code invalid} when the column holds no time at all. */
    long of(Row row, TaskContext.Skips skips, TaskContext.Skips invalid) {
        if (row.isNull(column)) {
            return reject(invalid, "is NULL");
        }
        long millis;
        try {
            millis = parser == null
                    ? row.getLong(column)
                    : parser.applyAsLong(row.getText(column).toString());
        } catch (RuntimeException e) {
            return reject(invalid, "is unreadable: " + e.getMessage());
        }
        return millis < 0 ? reject(skips, "is before 1970") : millis;
    }

    private long reject(TaskContext.Skips skips, String problem) {
        skips.skipped(SkipReason.BAD_TIMESTAMP, () -> "its time column " + name + " " + problem);
        return -1;
    }
}
