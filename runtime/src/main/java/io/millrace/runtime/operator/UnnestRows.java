package io.millrace.runtime.operator;

import io.millrace.planner.plan.Unnest;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Table functions: emits a row for each position in the longest of its arrays. A NULL or failed one is empty. */
final class UnnestRows implements Operator {
    private final RowExpressions expressions;
    private final Evaluator[] arrays;
    private final SqlType[] elementTypes;
    private final TaskContext.Skips skips;
    private final Row values;
    private final Row output;
    private final Operator next;

    UnnestRows(Unnest node, Compilers compilers, TaskContext.Skips skips, Operator next) {
        this.expressions = compilers.forRowsOf(node.input());
        this.arrays =
                node.arrays().stream().map(expressions.compiler()::evaluator).toArray(Evaluator[]::new);
        this.elementTypes = node.arrays().stream().map(Unnest::elementType).toArray(SqlType[]::new);
        this.skips = skips;
        this.values = new Row(arrays.length);
        this.output = new Row(node.traits().schema().size());
        this.next = next;
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        if (row.isTombstone()) {
            skips.skipped(SkipReason.NULL_VALUE, () -> "it has no value for a table function");
            return;
        }
        int longest = 0;
        for (int array = 0; array < arrays.length; array++) {
            arrays[array].evaluate(row, values, array);
            longest = Math.max(longest, elements(array).size());
        }
        if (expressions.hasDiverted()) {
            return;
        }
        if (longest == 0) {
            skips.filtered();
        }
        output.copy(0, row, 0, row.width());
        output.stamp(row.timeMillis(), false);
        for (int position = 0; position < longest; position++) {
            for (int array = 0; array < arrays.length; array++) {
                List<?> elements = elements(array);
                output.set(
                        row.width() + array,
                        elementTypes[array],
                        position < elements.size() ? elements.get(position) : null);
            }
            next.accept(output, null);
        }
    }

    private List<?> elements(int array) {
        return values.isNull(array) ? List.of() : (List<?>) values.getObject(array);
    }
}
