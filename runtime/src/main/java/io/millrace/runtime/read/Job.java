package io.millrace.runtime.read;

import io.millrace.runtime.operator.Operator;
import java.util.function.BooleanSupplier;

/** A piece of the work of a {@link ComposedPull}. */
interface Job {
    enum Progress {
        MORE,
        /** The query will be woken. */
        WAITING,
        DONE
    }

    /** Where rows go. Once it is {@code satisfied} it needs no more. */
    record Target(Operator operator, BooleanSupplier satisfied) {}

    /** Does a little. */
    Progress advance();

    /** Called when it is done, or the query has ended. */
    default void close() {}

    static Job once(Runnable work) {
        return () -> {
            work.run();
            return Progress.DONE;
        };
    }
}
