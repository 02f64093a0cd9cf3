package io.millrace.runtime.operator;

import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.Condition;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** WHERE and HAVING. On a table, a row that stops matching is deleted. */
final class FilterRows implements Operator {
    private final RowExpressions expressions;
    private final Condition condition;
    private final Condition quietCondition;
    private final List<Integer> key;
    private final Row tombstone;
    private final TaskContext.Skips skips;
    private final boolean table;
    private final boolean blind;
    private final Operator next;

    FilterRows(Filter node, Compilers compilers, TaskContext.Skips skips, Operator next) {
        Traits traits = node.traits();
        this.expressions = compilers.forRowsOf(node.input());
        this.condition = expressions.compiler().condition(node.condition());
        // What the clock or chance said of a replaced row is not known, and a spare delete does no harm.
        this.quietCondition = node.isDeterministic() ? compilers.quiet().condition(node.condition()) : row -> true;
        this.key = traits.key();
        this.tombstone = new Row(traits.schema().size());
        this.skips = skips;
        this.table = traits.table();
        this.blind = node.blind();
        this.next = next;
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        Row visible = before != null && quietCondition.test(before) ? before : null;
        boolean matches = !row.isTombstone() && condition.test(row);
        if (expressions.hasDiverted()) {
            return;
        }
        if (matches) {
            next.accept(row, visible);
        } else if (visible != null || blind) {
            for (int column : key) {
                tombstone.copy(column, row, column);
            }
            tombstone.stamp(row.timeMillis(), true);
            next.accept(tombstone, visible);
        } else if (!table && row.isTombstone()) {
            skips.skipped(SkipReason.NULL_VALUE, () -> "it has no value to filter");
        } else if (!table) {
            skips.filtered();
        }
    }
}
