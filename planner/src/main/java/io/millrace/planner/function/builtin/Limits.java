package io.millrace.planner.function.builtin;

import io.millrace.extension.EvaluationException;

/** Bounds on what one call may generate, so that one row cannot exhaust the memory of every query. */
final class Limits {
    static final int MAX_ELEMENTS = 1_000_000;
    static final int MAX_LENGTH = 16 * 1024 * 1024;

    private Limits() {}

    static int length(long length) {
        if (length > MAX_LENGTH) {
            throw new EvaluationException("the result would be longer than " + MAX_LENGTH + " characters or bytes");
        }
        return (int) length;
    }

    static int elements(long count) {
        if (count > MAX_ELEMENTS) {
            throw new EvaluationException("the result would have more than " + MAX_ELEMENTS + " elements");
        }
        return (int) count;
    }
}
