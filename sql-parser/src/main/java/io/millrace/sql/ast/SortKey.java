package io.millrace.sql.ast;

import org.jspecify.annotations.Nullable;

/** One item of an ORDER BY. {@code nulls} is null unless it was written. */
public record SortKey(
        Expression expression, boolean descending, @Nullable Nulls nulls) {
    public enum Nulls {
        FIRST,
        LAST
    }
}
