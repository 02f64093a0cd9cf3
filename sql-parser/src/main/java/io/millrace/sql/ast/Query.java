package io.millrace.sql.ast;

import io.millrace.sql.error.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A SELECT. An absent clause is null, zero or an empty list. */
public record Query(
        List<CommonTable> with,
        boolean distinct,
        List<SelectItem> select,
        Relation from,
        @Nullable Window window,
        @Nullable Expression where,
        List<Expression> groupBy,
        List<Expression> partitionBy,
        @Nullable Expression having,
        @Nullable Expression qualify,
        List<SortKey> orderBy,
        @Nullable Emit emit,
        @Nullable Limit limit,
        int offset,
        Span span) {
    public Query {
        with = List.copyOf(with);
        select = List.copyOf(select);
        groupBy = List.copyOf(groupBy);
        partitionBy = List.copyOf(partitionBy);
        orderBy = List.copyOf(orderBy);
    }

    /** {@code SELECT select FROM from [WHERE where]}. */
    public static Query of(List<SelectItem> select, Relation from, @Nullable Expression where, Span span) {
        return new Query(
                List.of(), false, select, from, null, where, List.of(), List.of(), null, null, List.of(), null, null, 0,
                span);
    }

    /** {@code SELECT * FROM from}. */
    public static Query allOf(Relation from) {
        return of(List.of(new SelectItem.AllColumns(null, from.span())), from, null, from.span());
    }

    /** The same SELECT between other clauses: those that apply to the whole of a UNION. */
    public Query enclosed(
            List<CommonTable> with,
            List<SortKey> orderBy,
            @Nullable Emit emit,
            @Nullable Limit limit,
            int offset,
            Span span) {
        return new Query(
                with,
                distinct,
                select,
                from,
                window,
                where,
                groupBy,
                partitionBy,
                having,
                qualify,
                orderBy,
                emit,
                limit,
                offset,
                span);
    }

    public Query withQualify(Expression condition) {
        return new Query(
                with,
                distinct,
                select,
                from,
                window,
                where,
                groupBy,
                partitionBy,
                having,
                condition,
                orderBy,
                emit,
                limit,
                offset,
                span);
    }

    public Query withEmit(Emit newEmit) {
        return enclosed(with, orderBy, newEmit, limit, offset, span);
    }

    /** {@code name [(columns)] AS (query)} in a WITH clause. */
    public record CommonTable(Identifier name, List<Identifier> columns, Query query) {}

    public enum Emit {
        CHANGES,
        FINAL
    }

    /** A LIMIT clause; the count is not negative. */
    public record Limit(int rows, Span span) {}
}
