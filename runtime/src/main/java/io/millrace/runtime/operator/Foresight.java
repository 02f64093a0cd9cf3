package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;

/**
 * An operator that runs faster if it is shown its rows a little ahead, because it can then wait for many parts of memory
 * at once. What it is shown changes none of its results.
 */
public interface Foresight {
    /** The most rows to show between two calls of {@link #prefetch}. */
    int ROWS = 32;

    /** Whether its state has outgrown the processor's cache, so that it is worth reading rows twice. */
    boolean wantsRowsAhead();

    void expect(Row row);

    void prefetch();
}
