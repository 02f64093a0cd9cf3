package io.millrace.runtime.operator;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.expr.Condition;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.Row;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lays out the output of a {@link Join}. Each row is valid until the next call. */
final class JoinedRows {
    private final int leftWidth;
    private final int rightWidth;
    private final List<Integer> leftKey;
    private final List<Integer> rightKey;
    /** Where the output has the key that is joined on. */
    private final List<Integer> key;
    /** The column that marks a padded right row; negative if there is none. */
    private final int rightOnly;

    private final Row output;

    JoinedRows(Join node) {
        Traits traits = node.traits();
        this.leftWidth = node.left().traits().schema().size();
        this.rightWidth = node.right().traits().schema().size();
        this.leftKey = node.leftKey();
        this.rightKey = node.rightKey();
        int both = leftWidth + rightWidth;
        this.key = switch (node.kind()) {
            case INNER, LEFT -> leftKey;
            case RIGHT -> rightKey.stream().map(column -> leftWidth + column).toList();
            case FULL -> IntStream.range(both, both + leftKey.size()).boxed().toList();
        };
        this.rightOnly = node.kind() == Join.Kind.FULL && node.method() == Join.Method.MANY ? both + key.size() : -1;
        this.output = new Row(traits.schema().size());
    }

    /** What a pair must meet besides equal keys. */
    static Condition condition(Join node, ExpressionCompiler compiler) {
        return node.condition() == null ? pair -> true : compiler.condition(node.condition());
    }

    /** A row of one side with its match, or padded if it has none. */
    Row of(boolean isLeft, Row row, @Nullable Row match, long timeMillis) {
        withKey(isLeft, row, timeMillis, false);
        place(isLeft, row);
        if (match != null) {
            place(!isLeft, match);
        }
        if (rightOnly >= 0) {
            output.setLong(rightOnly, !isLeft && match == null ? 1 : 0);
        }
        return output;
    }

    Row last() {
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
