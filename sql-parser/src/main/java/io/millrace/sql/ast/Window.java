package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import org.jspecify.annotations.Nullable;

/** A WINDOW clause. {@code size} is the gap of a session; {@code advance} is present exactly when hopping. */
public record Window(
        Kind kind,
        Interval size,
        @Nullable Interval advance,
        @Nullable Interval retention,
        @Nullable Interval grace,
        boolean processingTime,
        Span span) {
    public enum Kind {
        TUMBLING,
        HOPPING,
        SESSION
    }
}
