package io.millrace.sql;

import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Adds up the levels of expressions and queries that are built inside one another, and holds them to the limit. */
final class Depth {
    /** The deepest of what has been built so far inside the current {@link #measure}. */
    private int deepest;

    static SqlException exceeded(Span span) {
        return Limit.NESTING
                .exceeded(span, "the statement nests more than %d levels deep")
                .hint("Each bracket, join and operator other than AND and OR adds a level, and a subquery several.");
    }

    <T> T measure(Span span, Supplier<T> build, ToIntFunction<T> ownLevels) {
        int sibling = deepest;
        deepest = 0;
        T built = build.get();
        int levels = deepest + ownLevels.applyAsInt(built);
        if (levels > Limit.NESTING.get()) {
            throw Depth.exceeded(span);
        }
        deepest = Math.max(sibling, levels);
        return built;
    }
}
