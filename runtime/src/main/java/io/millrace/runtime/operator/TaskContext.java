package io.millrace.runtime.operator;

import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.Store;
import java.util.function.Supplier;

/**
 * All that operators have of their task.
 *
 * @param wallClock follows the time of day, as the host tells it before each turn
 * @param arguments the values of a pull query's parameters
 */
public record TaskContext(
        Store store, EventClock clock, EventClock wallClock, Origin origin, Skips skips, Row arguments) {
    public TaskContext(Store store, EventClock clock, Origin origin, Skips skips, Row arguments) {
        this(store, clock, new EventClock(false, EventClock.UNSET, origin), origin, skips, arguments);
    }

    public TaskContext(Store store, EventClock clock, Origin origin, Skips skips) {
        this(store, clock, origin, skips, new Row(0));
    }

    TaskContext withClock(EventClock other) {
        return new TaskContext(store, other, wallClock, origin, skips, arguments);
    }

    /** Accounts for what is left out. The {@link Origin} says which record it was. */
    public interface Skips {
        /** The detail is computed only if it is logged. */
        void skipped(SkipReason reason, Supplier<String> detail);

        /** A stream's row was left out because the query asks for that. */
        default void filtered() {}

        /** Whether the row in hand has become a dead letter for an expression that failed, and so must go no further. */
        default boolean divertsFailedRow(Supplier<String> detail) {
            return false;
        }

        default void unreadable(ProcessingLog.Payload payload, Supplier<String> detail) {
            skipped(SkipReason.UNREADABLE, detail);
        }
    }
}
