package io.millrace.extension;

import org.jspecify.annotations.Nullable;

/**
 * Folds the values of a group. All three types are SQL types, as {@link SqlFunction} lists them. A state may be kept
 * and stored at any time, so no method may change one: each returns the next. An exception stops the query.
 *
 * <p>What else an aggregate can do is read from the declared result of the method that makes it.
 *
 * @param <I> the value from each row, NULLs included
 * @param <S> the state
 * @param <R> the result
 */
public interface Aggregator<I, S, R> {
    /** The state of an empty group. No state may be null, but a record's components may. */
    S initial();

    S add(S state, @Nullable I value);

    @Nullable
    R result(S state);

    /** Works in session windows, and is partly computed before a repartition. */
    interface Merging<I, S, R> extends Aggregator<I, S, R> {
        /** Rows from one partition keep their order; those from different ones have none. */
        S merge(S earlier, S later);
    }

    /** Works on tables too. */
    interface Retracting<I, S, R> extends Merging<I, S, R> {
        /** Undoes an {@link #add} of an equal value. */
        S retract(S state, @Nullable I value);
    }
}
