package io.millrace.runtime.expr;

import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import org.jspecify.annotations.Nullable;

/**
 * One step of a compiled expression. A value travels as a {@link Row} holds it: through {@link #asLong} if its type is
 * held as a long, and through {@link #asObject} otherwise. A failure is an exception.
 */
abstract class Node {
    final SqlType type;
    final boolean heldAsLong;

    /** Whether the last {@link #asLong} met NULL. */
    boolean wasNull;

    Node(SqlType type) {
        this.type = type;
        this.heldAsLong = Row.heldAsLong(type);
    }

    /** Sets {@link #wasNull}. NULL comes as 0, so that it passes for false. */
    long asLong(Row row) {
        throw new IllegalStateException(type + " is not held as a long");
    }

    @Nullable
    Object asObject(Row row) {
        throw new IllegalStateException(type + " is held as a long");
    }

    /** For a BOOLEAN. It need not set {@link #wasNull}, which lets tests stop early. */
    boolean isTrue(Row row) {
        return asLong(row) != 0;
    }

    /** As {@link #asLong}, but the commonest operands are read in place instead of through a virtual call. */
    final long readLong(Row row) {
        if (this instanceof ValueNodes.Column column) {
            return column.asLong(row);
        }
        return this instanceof ValueNodes.Constant constant ? constant.asLong(row) : asLong(row);
    }

    void store(Row input, Row output, int column) {
        if (heldAsLong) {
            long value = asLong(input);
            if (wasNull) {
                output.setNull(column);
            } else {
                output.setLong(column, value);
            }
        } else {
            output.setObject(column, asObject(input));
        }
    }

    /** The value as {@link SqlType.Kind} lists it. */
    @Nullable
    Object boxed(Row row) {
        if (heldAsLong) {
            long value = asLong(row);
            return wasNull ? null : Row.box(value, type);
        }
        Object value = asObject(row);
        return value instanceof Text text ? text.toString() : value;
    }

    final boolean isNull(Row row) {
        if (heldAsLong) {
            asLong(row);
            return wasNull;
        }
        return asObject(row) == null;
    }

    final long yieldNull() {
        wasNull = true;
        return 0;
    }

    final long yieldLong(long value) {
        wasNull = false;
        return value;
    }

    final long yieldBoolean(boolean value) {
        return yieldLong(value ? 1 : 0);
    }

    /** Gives the value of another node. */
    final long forward(Node source, Row row) {
        long value = source.readLong(row);
        wasNull = source.wasNull;
        return value;
    }

    /** A node that works on boxed values, whatever its type. */
    abstract static class Boxed extends Node {
        Boxed(SqlType type) {
            super(type);
        }

        @Override
        abstract @Nullable Object boxed(Row row);

        @Override
        final long asLong(Row row) {
            Object value = boxed(row);
            return value == null ? yieldNull() : yieldLong(Row.unbox(value, type));
        }

        @Override
        final @Nullable Object asObject(Row row) {
            Object value = boxed(row);
            return value instanceof String string ? Text.of(string) : value;
        }
    }
}
