package io.millrace.planner.catalog;

import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.RecordLayout;
import io.millrace.planner.plan.RecordLayout.KeyWindow;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.plan.TimeColumn;
import io.millrace.planner.schema.Schemas;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.sql.ast.SourceKind;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stream or a table.
 *
 * @param columns in the order declared, without pseudo columns and window bounds
 * @param partitions the topic's partition count when this was created
 * @param time the column that gives event time, or null for the record's timestamp
 * @param sql the statement that created it, with defaults filled in
 */
public record Source(
        String name,
        SourceKind kind,
        List<SourceColumn> columns,
        String topic,
        int partitions,
        FormatSpec keyFormat,
        @Nullable KeyWindow window,
        FormatSpec valueFormat,
        @Nullable EventTime time,
        Origin origin,
        String sql,
        Handling handling) {

    public Source {
        columns = List.copyOf(columns);
    }

    public Source(
            String name,
            SourceKind kind,
            List<SourceColumn> columns,
            String topic,
            int partitions,
            FormatSpec keyFormat,
            @Nullable KeyWindow window,
            FormatSpec valueFormat,
            @Nullable EventTime time,
            Origin origin,
            String sql) {
        this(
                name,
                kind,
                columns,
                topic,
                partitions,
                keyFormat,
                window,
                valueFormat,
                time,
                origin,
                sql,
                new Handling(null, Strictness.Policy.NONE, 0, false));
    }

    /**
     * What its WITH clause says of how its keys are placed, and of what its readers are to do with bad records.
     *
     * @param ttlMillis for a table, how long its readers keep a row; 0 for ever
     * @param global whether each task of a join to a stream reads the whole table
     */
    public record Handling(
            Partitioning.@Nullable Hash partitioner, Strictness.Policy onError, long ttlMillis, boolean global) {}

    public enum Origin {
        /** Declared over a topic. */
        DECLARED,
        /** Declared with CREATE SOURCE: nothing may write to it or change it. */
        READ_ONLY,
        /** Made by CREATE ... AS SELECT. */
        DERIVED
    }

    /** The column named by the TIMESTAMP property, and the pattern that reads it if it is a STRING. */
    public record EventTime(String column, @Nullable String pattern) {
        /** The column's place in a row that has it. */
        public TimeColumn in(List<Column> schema) {
            return new TimeColumn(schema.stream().map(Column::name).toList().indexOf(column), pattern);
        }
    }

    public boolean isTable() {
        return kind == SourceKind.TABLE;
    }

    /** Refuses to let rows be written in a format that is only read. */
    public void requireWritableFormats(Span span) {
        if (keyFormat.isCaptured() || valueFormat.isCaptured()) {
            throw SqlException.at(span, ErrorCode.READ_ONLY)
                    .because("%s follows a database, so rows cannot be inserted into it", describe())
                    .hint("Change them in the database.");
        }
    }

    public boolean isReadOnly() {
        return origin == Origin.READ_ONLY;
    }

    public RecordLayout layout() {
        return new RecordLayout(keyFormat, columns(Role.KEY), window, valueFormat, columns(Role.VALUE));
    }

    public List<Column> columns(Role role) {
        return SourceColumn.withRole(columns, role);
    }

    public Source withColumns(List<SourceColumn> newColumns) {
        return new Source(
                name, kind, newColumns, topic, partitions, keyFormat, window, valueFormat, time, origin, sql, handling);
    }

    public Source withFormats(FormatSpec key, FormatSpec value) {
        return new Source(name, kind, columns, topic, partitions, key, window, value, time, origin, sql, handling);
    }

    /** Those of the schema registry that hold its schemas. */
    public List<String> subjects() {
        return Stream.of(true, false)
                .filter(key -> (key ? keyFormat : valueFormat).citesSchemas())
                .map(key -> Schemas.subject(topic, key))
                .toList();
    }

    public Source withHandling(Handling other) {
        return new Source(
                name, kind, columns, topic, partitions, keyFormat, window, valueFormat, time, origin, sql, other);
    }

    public Source withSql(String newSql) {
        return new Source(
                name, kind, columns, topic, partitions, keyFormat, window, valueFormat, time, origin, newSql, handling);
    }

    /** As a message names it: {@code stream ORDERS}. */
    public String describe() {
        return kind.name().toLowerCase(Locale.ROOT) + " " + name;
    }
}
