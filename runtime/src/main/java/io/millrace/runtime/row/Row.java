package io.millrace.runtime.row;

import static java.util.Objects.requireNonNull;

import io.millrace.planner.type.SqlType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one row, unboxed, with its event time. A row does not know its types; the plan does.
 *
 * <p>Each operator owns the rows it emits and overwrites them for the next, so a receiver may not change a row, and
 * copies what it keeps. The objects in a row are immutable and may be kept.
 *
 * <pre>
 * held as a long     BOOLEAN (0 or 1), INTEGER, BIGINT, DOUBLE (its bits), DATE (days), TIME and TIMESTAMP (ms)
 * held as an object  STRING ({@link Text}); DECIMAL, BYTES, ARRAY, MAP and STRUCT boxed as {@link SqlType.Kind} lists
 * </pre>
 */
public final class Row {
    private final int width;
    private long[] longs;
    private @Nullable Object[] objects;
    private boolean[] present;
    /** Where column 0 lies in the arrays. Not 0 only in a view of a {@link RowTable}. */
    private int base;

    private long timeMillis;
    private boolean tombstone;

    /** All NULL. */
    public Row(int width) {
        this.width = width;
        longs = new long[width];
        objects = new Object[width];
        present = new boolean[width];
    }

    /** Gives the arrays room for {@code rows} rows, keeping what they hold as far as it fits. */
    void resize(int rows) {
        int cells = Math.multiplyExact(rows, width);
        longs = Arrays.copyOf(longs, cells);
        objects = Arrays.copyOf(objects, cells);
        present = Arrays.copyOf(present, cells);
    }

    void moveTo(int row) {
        base = row * width;
    }

    /** Reads from both ends of a row, for no other reason than to have it cached. */
    long touch(int row) {
        return longs[row * width] + longs[row * width + width - 1] + (present[row * width] ? 1 : 0);
    }

    public static boolean heldAsLong(SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN, INTEGER, BIGINT, DOUBLE, DATE, TIME, TIMESTAMP -> true;
            case NULL, DECIMAL, STRING, BYTES, ARRAY, MAP, STRUCT -> false;
        };
    }

    public int width() {
        return width;
    }

    public long timeMillis() {
        return timeMillis;
    }

    /** Whether the record had no value: a delete in a table, an empty record in a stream. Only the key is set. */
    public boolean isTombstone() {
        return tombstone;
    }

    public void stamp(long timeMillis, boolean tombstone) {
        this.timeMillis = timeMillis;
        this.tombstone = tombstone;
    }

    public boolean isNull(int column) {
        return !present[base + column];
    }

    public void setNull(int column) {
        present[base + column] = false;
    }

    public void setAllNull() {
        Arrays.fill(present, base, base + width, false);
    }

    /** What {@link #setLong} last set, which is stale if the column is NULL. So too for the other typed getters. */
    public long getLong(int column) {
        return longs[base + column];
    }

    public void setLong(int column, long value) {
        longs[base + column] = value;
        present[base + column] = true;
    }

    public double getDouble(int column) {
        return Double.longBitsToDouble(longs[base + column]);
    }

    public void setDouble(int column, double value) {
        setLong(column, Double.doubleToLongBits(value));
    }

    public Object getObject(int column) {
        return requireNonNull(objects[base + column]);
    }

    public Text getText(int column) {
        return (Text) getObject(column);
    }

    public void setObject(int column, @Nullable Object value) {
        objects[base + column] = value;
        present[base + column] = value != null;
    }

    /** Copies one column of any type. */
    public void copy(int column, Row source, int sourceColumn) {
        longs[base + column] = source.longs[source.base + sourceColumn];
        present[base + column] = source.present[source.base + sourceColumn];
        Object object = source.objects[source.base + sourceColumn];
        // Storing a reference costs a write barrier, which columns held as longs need not pay.
        if (object != null) {
            objects[base + column] = object;
        }
    }

    /** Copies {@code count} neighbouring columns. */
    public void copy(int firstColumn, Row source, int firstSourceColumn, int count) {
        for (int step = 0; step < count; step++) {
            copy(firstColumn + step, source, firstSourceColumn + step);
        }
    }

    /** A row with the same content that the caller may keep. */
    public Row duplicate() {
        Row duplicate = new Row(width());
        duplicate.copy(0, this, 0, width());
        duplicate.stamp(timeMillis, tombstone);
        return duplicate;
    }

    /** The column's value, boxed. */
    public @Nullable Object get(int column, SqlType type) {
        if (isNull(column)) {
            return null;
        }
        if (heldAsLong(type)) {
            return box(longs[base + column], type);
        }
        return type.kind() == SqlType.Kind.STRING ? getText(column).toString() : objects[base + column];
    }

    /** Sets the column from a boxed value. */
    public void set(int column, SqlType type, @Nullable Object value) {
        if (value == null) {
            setNull(column);
        } else if (heldAsLong(type)) {
            setLong(column, unbox(value, type));
        } else {
            setObject(column, value instanceof String string ? Text.of(string) : value);
        }
    }

    /** For types that are held as a long. */
    public static Object box(long value, SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN -> value != 0;
            case INTEGER -> (int) value;
            case BIGINT -> value;
            case DOUBLE -> Double.longBitsToDouble(value);
            case DATE -> LocalDate.ofEpochDay(value);
            case TIME -> LocalTime.ofNanoOfDay(value % 86_400_000 * 1_000_000);
            case TIMESTAMP -> Instant.ofEpochMilli(value);
            default -> throw new IllegalStateException(type + " is not held as a long");
        };
    }

    public static long unbox(Object value, SqlType type) {
        return switch (type.kind()) {
            case BOOLEAN -> (Boolean) value ? 1 : 0;
            case INTEGER -> (Integer) value;
            case BIGINT -> (Long) value;
            case DOUBLE -> Double.doubleToLongBits((Double) value);
            case DATE -> ((LocalDate) value).toEpochDay();
            case TIME -> ((LocalTime) value).toNanoOfDay() / 1_000_000;
            case TIMESTAMP -> ((Instant) value).toEpochMilli();
            default -> throw new IllegalStateException(type + " is not held as a long");
        };
    }
}
