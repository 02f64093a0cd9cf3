package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import org.jspecify.annotations.Nullable;

/** The rows that a call with OVER sees. If only a start is written, the end is the current row. */
public record Frame(Unit unit, Bound start, Bound end, Span span) {
    public enum Unit {
        ROWS,
        RANGE
    }

    public enum Side {
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING
    }

    /** The offset is an integer or interval literal; there is none for UNBOUNDED and for the current row. */
    public record Bound(Side side, @Nullable Expression offset) {}
}
