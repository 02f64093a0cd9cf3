package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a task. It runs on the task's thread and knows no Kafka client, thread or wall clock. Between epochs,
 * all that it remembers is in the task's store.
 */
public interface Operator {
    /**
     * Takes a row of a stream or a change to a table. Both rows are only valid during the call.
     *
     * @param before the table's row that this one replaces, if there was one and a later step needs it. It travels
     *     with its replacement, so that no step sees a key half changed
     */
    void accept(Row row, @Nullable Row before);

    /** Passes on and stores what it has held back. Called at least at the end of every epoch, inputs first. */
    default void flush() {}

    /** Fired by the clock of its rows, once every row before their time has been flushed. */
    default List<Timers> timers() {
        return List.of();
    }

    /** Fired by the wall clock, even while there is no input. Those that came due while it was down fire at once. */
    default List<Timers> wallTimers() {
        return List.of();
    }

    /** The memory that {@link #flush} would free. */
    default long heldBytes() {
        return 0;
    }
}
