package io.millrace.runtime.insert;

import io.millrace.planner.Action.InsertRow;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.RecordLayout;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes the rows that are inserted into one stream or table. Used by one thread at a time. */
public final class RowEncoder {
    private final List<SqlType> types;
    private final PayloadWriter keyWriter;
    private final PayloadWriter valueWriter;
    private final Row row;
    private final ByteWriter buffer = new ByteWriter();

    public RowEncoder(RecordLayout layout) {
        int keys = layout.keyColumns().size();
        types = Stream.concat(layout.keyColumns().stream(), layout.valueColumns().stream())
                .map(Column::type)
                .toList();
        keyWriter = Formats.writer(
                layout.keyFormat(),
                layout.keyColumns(),
                IntStream.range(0, keys).toArray());
        valueWriter = Formats.writer(
                layout.valueFormat(),
                layout.valueColumns(),
                IntStream.range(keys, types.size()).toArray());
        row = new Row(types.size());
    }

    /**
     * The record that an INSERT VALUES writes.
     *
     * @param nowMillis its timestamp, unless the statement gives a ROWTIME
     * @throws SqlException if a value cannot be computed or written
     */
    public static EncodedRow encode(InsertRow insert, long nowMillis) {
        Expr rowtime = insert.rowtime();
        long timestamp =
                rowtime != null && ExpressionCompiler.constant(rowtime) instanceof Long given ? given : nowMillis;
        if (timestamp < 0) {
            throw SqlException.of(ErrorCode.INVALID_VALUE)
                    .because("ROWTIME is %d, but Kafka cannot store a time before 1970", timestamp);
        }
        @Nullable
        Object[] values = Stream.concat(insert.keys().stream(), insert.values().stream())
                .map(ExpressionCompiler::constant)
                .toArray();
        return new RowEncoder(insert.target().layout()).encode(values, timestamp);
    }

    /**
     * The record for a row.
     *
     * @param values the key columns, then the value columns, boxed as {@link SqlType.Kind} lists
     * @throws SqlException if a format cannot hold one of them
     */
    public EncodedRow encode(@Nullable Object[] values, long timestampMillis) {
        return encode(values, true, timestampMillis);
    }

    private EncodedRow encode(@Nullable Object[] values, boolean hasValue, long timestampMillis) {
        for (int column = 0; column < types.size(); column++) {
            row.set(column, types.get(column), values[column]);
        }
        try {
            return new EncodedRow(payload(keyWriter), hasValue ? payload(valueWriter) : null, timestampMillis);
        } catch (FormatException e) {
            throw SqlException.of(ErrorCode.INVALID_VALUE).because("the row cannot be written: %s", e.getMessage());
        }
    }

    /** The record that an UPDATE or DELETE writes for a row of its query. */
    public EncodedRow encode(Row changed, boolean deletes, long timestampMillis) {
        @Nullable Object[] values = new Object[types.size()];
        int failed = changed.width() - 1;
        for (int column = 0; column < failed; column++) {
            values[column] = changed.get(column, types.get(column));
        }
        if (changed.getLong(failed) != 0) {
            throw SqlException.of(ErrorCode.INVALID_VALUE)
                    .because(
                            "nothing was changed, because a new value fails or does not fit its column in the row %s",
                            Arrays.toString(values));
        }
        EncodedRow record = encode(values, !deletes, timestampMillis);
        if (!deletes && record.value() == null) {
            throw SqlException.of(ErrorCode.INVALID_VALUE)
                    .because(
                            "nothing was changed, because the table's format would write the row %s as a delete",
                            Arrays.toString(values))
                    .hint("A lone value that is not wrapped cannot be NULL. Use DELETE to remove the row.");
        }
        return record;
    }

    private byte @Nullable [] payload(PayloadWriter writer) {
        return writer.write(row, buffer.clear()) ? buffer.toArray() : null;
    }
}
