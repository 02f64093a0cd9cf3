package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import java.util.concurrent.TimeUnit;

/** A length of time such as {@code 5 MINUTES}. The parser ensures that it fits a {@code long} of milliseconds. */
public record Interval(long amount, TimeUnit unit, Span span) {
    public long toMillis() {
        return unit.toMillis(amount);
    }
}
