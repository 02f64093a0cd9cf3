package io.millrace.runtime.format;

import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import org.jspecify.annotations.Nullable;

/** What the operation of a Debezium event does to its row, in any format. */
final class ChangeEvents {
    static final String OP = "op";

    private ChangeEvents() {}

    /** {@code hasRow} says whether the event's {@code after} has been read into the row. */
    static void apply(@Nullable Text op, boolean hasRow, int[] targets, Row row) {
        if (op == null) {
            throw new FormatException(
                    "it has no 'op', so it is no change event. Records that a transform has flattened are plain JSON or AVRO");
        }
        switch (op.toString()) {
            case "r", "c", "u" -> {
                if (!hasRow) {
                    throw new FormatException("its 'after' has no row");
                }
            }
            case "d" -> delete(targets, row);
            case "t" -> throw new FormatException("it reports a TRUNCATE, which names no row and so deletes none");
            case "m" -> throw new FormatException("it is a message, and changes no row");
            default -> throw new FormatException("its 'op' is none of Debezium's");
        }
    }

    static void delete(int[] targets, Row row) {
        for (int target : targets) {
            if (target >= 0) {
                row.setNull(target);
            }
        }
        row.stamp(0, true);
    }
}
