package io.millrace.runtime.operator;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lays out the output of a {@link Join}. Each row is valid until the next call. */
final class JoinedRows {
    private final int leftWidth;
    private final int rightWidth;
    private final List<Integer> leftKey;
    private final List<Integer> rightKey;
    private final List<Integer> key;
    private final Row output;

    JoinedRows(Join node) {
        Traits traits = node.traits();
        this.leftWidth = node.left().traits().schema().size();
        this.rightWidth = node.right().traits().schema().size();
        this.leftKey = node.leftKey();
        this.rightKey = node.rightKey();
        this.key = traits.key();
        this.output = new Row(traits.schema().size());
    }

    /** A row of one side with its match, or padded if it has none. */
    Row of(boolean isLeft, Row row, @Nullable Row match, long timeMillis) {
        withKey(isLeft, row, timeMillis, false);
        place(isLeft, row);
        if (match != null) {
            place(!isLeft, match);
        }
        return output;
    }

    /** Deletes the result that has the key of a row of one side. */
    Row tombstone(boolean isLeft, Row row, long timeMillis) {
        return withKey(isLeft, row, timeMillis, true);
    }

    private Row withKey(boolean isLeft, Row row, long timeMillis, boolean tombstone) {
        output.setAllNull();
        for (int part = 0; part < key.size(); part++) {
            output.copy(key.get(part), row, (isLeft ? leftKey : rightKey).get(part));
        }
        output.stamp(timeMillis, tombstone);
        return output;
    }

    private void place(boolean isLeft, Row row) {
        output.copy(isLeft ? 0 : leftWidth, row, 0, isLeft ? leftWidth : rightWidth);
    }
}
