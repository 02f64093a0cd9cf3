package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A SELECT. An absent clause is null, or an empty list. */
public record Query(
        List<SelectItem> select,
        Relation from,
        @Nullable Window window,
        @Nullable Expression where,
        List<Expression> groupBy,
        List<Expression> partitionBy,
        @Nullable Expression having,
        @Nullable Emit emit,
        @Nullable Limit limit,
        Span span) {
    public Query {
        select = List.copyOf(select);
        groupBy = List.copyOf(groupBy);
        partitionBy = List.copyOf(partitionBy);
    }

    public enum Emit {
        CHANGES,
        FINAL
    }

    /** A LIMIT clause; the count is not negative. */
    public record Limit(int rows, Span span) {}
}
