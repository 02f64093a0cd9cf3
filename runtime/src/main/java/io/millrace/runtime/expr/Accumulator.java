package io.millrace.runtime.expr;

import io.millrace.runtime.row.Row;

/**
 * One aggregate call, bound to its argument columns in the input and to its own columns in a row of state. All that
 * it remembers is in those columns. Used by one thread at a time; an exception stops the query.
 */
public interface Accumulator {
    /** Sets its columns to the state of an empty group. */
    void initialize(Row state);

    void add(Row state, Row input);

    /** Undoes an {@link #add} of an equal row. Called only if the call retracts. */
    void retract(Row state, Row input);

    /** Whether the state is known to be what it would be without a row that was added. */
    default boolean ignores(Row state, Row input) {
        return false;
    }

    /**
     * Takes in the state of later rows, which {@code later} holds {@code shift} columns further right than
     * {@code state} does. Called only if the call merges.
     */
    void merge(Row state, Row later, int shift);

    void result(Row state, Row output, int column);
}
