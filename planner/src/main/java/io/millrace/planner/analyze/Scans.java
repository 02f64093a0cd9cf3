package io.millrace.planner.analyze;

import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.catalog.SourceColumn.Role;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.TableRead;
import io.millrace.planner.plan.TimeColumn;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Makes the leaves of plans. Their columns are a source's keys, window bounds, values and headers, in that order. */
public final class Scans {
    private final List<Scan.Read> reads = new ArrayList<>();
    private final List<Column> schema = new ArrayList<>();
    private final Source source;
    private final int keyColumns;
    private final int keyWithBounds;

    private Scans(Source source) {
        this.source = source;
        addAll(Scan.Part.KEY, source.columns(Role.KEY));
        keyColumns = schema.size();
        if (source.window() != null) {
            add(Scan.Part.WINDOW_START, SystemColumns.WINDOWSTART, SqlType.BIGINT);
            add(Scan.Part.WINDOW_END, SystemColumns.WINDOWEND, SqlType.BIGINT);
        }
        keyWithBounds = schema.size();
        addAll(Scan.Part.VALUE, source.columns(Role.VALUE));
        for (SourceColumn column : source.columns()) {
            if (column.isHeader()) {
                reads.add(new Scan.Read(
                        column.role() == Role.HEADER ? Scan.Part.HEADER : Scan.Part.HEADERS, 0, column.header()));
                schema.add(column.column());
            }
        }
    }

    /** Reads a whole topic, without pseudo columns. */
    public static Scan declaredColumns(Source source, int partitions) {
        return new Scans(source).scan(partitions, true);
    }

    /** Reads a topic, with the pseudo columns last. */
    static Scan allColumns(Source source, int partitions, boolean fromBeginning) {
        Scans scans = new Scans(source);
        scans.add(Scan.Part.ROWTIME, SystemColumns.ROWTIME, SqlType.BIGINT);
        scans.add(Scan.Part.ROWPARTITION, SystemColumns.ROWPARTITION, SqlType.INTEGER);
        scans.add(Scan.Part.ROWOFFSET, SystemColumns.ROWOFFSET, SqlType.BIGINT);
        return scans.scan(partitions, fromBeginning);
    }

    /** Reads all current rows of a table. They are a snapshot, in which no row replaces another. */
    static TableRead currentRows(Source table) {
        Scans scans = new Scans(table);
        scans.add(Scan.Part.ROWTIME, SystemColumns.ROWTIME, SqlType.BIGINT);
        return new TableRead(table.name(), null, List.of(), scans.traits(table.partitions(), false, false));
    }

    private void addAll(Scan.Part part, List<Column> columns) {
        for (int index = 0; index < columns.size(); index++) {
            reads.add(new Scan.Read(part, index, null));
        }
        schema.addAll(columns);
    }

    private void add(Scan.Part part, String name, SqlType type) {
        reads.add(new Scan.Read(part, 0, null));
        schema.add(new Column(name, type));
    }

    private Scan scan(int partitions, boolean fromBeginning) {
        Source.EventTime declared = source.time();
        TimeColumn time = declared == null ? null : declared.in(schema);
        return new Scan(
                source.name(),
                source.topic(),
                source.layout(),
                List.copyOf(reads),
                time,
                fromBeginning,
                traits(partitions, source.isTable(), true));
    }

    private Traits traits(int partitions, boolean table, boolean scanned) {
        // Debezium's keys hold or cite their schema, so a key moves to another partition when that changes.
        Partitioning partitioning = keyColumns == 0
                        || (scanned && source.keyFormat().isCaptured())
                ? Partitioning.arbitrary(partitions)
                : new Partitioning(partitions, first(keyColumns), source.keyFormat(), Partitioning.Hash.UNKNOWN);
        return new Traits(List.copyOf(schema), first(keyWithBounds), table, partitioning);
    }

    private static List<Integer> first(int count) {
        return IntStream.range(0, count).boxed().toList();
    }
}
