package io.millrace.runtime.operator;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Project;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Computes each output column from the input row. */
final class ProjectRows implements Operator {
    private final RowExpressions reporting;
    private final Evaluator[] columns;
    private final Evaluator[] quietColumns;
    /** Which columns a tombstone has enough for. */
    private final boolean[] fromKey;

    private final Row output;
    private final Row outputBefore;
    private final Operator next;

    ProjectRows(Project node, Compilers compilers, Operator next) {
        List<Expr> expressions = node.expressions();
        this.reporting = compilers.forRowsOf(node.input());
        this.columns = expressions.stream().map(reporting.compiler()::evaluator).toArray(Evaluator[]::new);
        this.quietColumns =
                expressions.stream().map(compilers.quiet()::evaluator).toArray(Evaluator[]::new);
        this.fromKey = new boolean[columns.length];
        List<Integer> inputKey = node.input().traits().key();
        for (int column = 0; column < columns.length; column++) {
            Expr expression = expressions.get(column);
            fromKey[column] = (node.key().contains(column) || expression instanceof Expr.ColumnRef)
                    && expression.columns().stream().allMatch(inputKey::contains);
        }
        this.output = new Row(columns.length);
        this.outputBefore = new Row(columns.length);
        this.next = next;
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        project(row, columns, output);
        if (!reporting.hasDiverted()) {
            next.accept(output, before == null ? null : project(before, quietColumns, outputBefore));
        }
    }

    private Row project(Row input, Evaluator[] evaluators, Row into) {
        boolean tombstone = input.isTombstone();
        for (int column = 0; column < evaluators.length; column++) {
            if (tombstone && !fromKey[column]) {
                into.setNull(column);
            } else {
                evaluators[column].evaluate(input, into, column);
            }
        }
        into.stamp(input.timeMillis(), tombstone);
        return into;
    }
}
