package io.millrace.runtime.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.planner.plan.Changes;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import org.jspecify.annotations.Nullable;

/** Turns each change of a table into a row of a stream. */
final class ListChanges implements Operator {
    private static final Text INSERT = Text.of("INSERT".getBytes(UTF_8), 0, 6, true);
    private static final Text UPDATE = Text.of("UPDATE".getBytes(UTF_8), 0, 6, true);
    private static final Text DELETE = Text.of("DELETE".getBytes(UTF_8), 0, 6, true);

    private final Row output;
    private final Operator next;

    ListChanges(Changes node, Operator next) {
        this.output = new Row(node.traits().schema().size());
        this.next = next;
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        Row shown = row.isTombstone() ? before : row;
        if (shown != null) {
            int width = output.width() - 2;
            output.copy(0, shown, 0, width);
            output.setObject(width, row.isTombstone() ? DELETE : before == null ? INSERT : UPDATE);
            output.setLong(width + 1, row.timeMillis());
            output.stamp(row.timeMillis(), false);
            next.accept(output, null);
        }
    }
}
