package io.millrace.runtime.operator;

/**
 * The work that an operator has apart from taking rows. It is kept in the store and done a part at a time, between
 * rows and without ending the epoch.
 */
interface Backlog {
    /** Whether {@link #catchUp} may have something to do. */
    boolean isBehind();

    /** Touches about {@code budget} rows at most. */
    void catchUp(int budget);

    /** Whether the task should take no more rows for now. */
    default boolean isFull() {
        return false;
    }

    /** Whether it holds rows that wait for another thread. */
    default boolean isWaiting() {
        return false;
    }
}
