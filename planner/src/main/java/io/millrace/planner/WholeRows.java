package io.millrace.planner;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.plan.TimeColumn;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType.Column;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes a query that only filters and projects a table store that table's whole rows, so that any replacement finds
 * what it needs in them. Value columns come last: a row stored before the table gained one is merely short.
 */
final class WholeRows {
    private WholeRows() {}

    /** {@code analyzed} is the plan before its columns were pruned. */
    static StagedPlan apply(StagedPlan plan, PlanNode analyzed) {
        List<PlanNode> others = analyzed.walk()
                .filter(node -> !(node instanceof Project || node instanceof Filter))
                .toList();
        PlanNode first = others.get(0) instanceof Materialize expiring ? expiring.input() : others.get(0);
        return first instanceof Scan scan && scan.traits().table()
                ? plan.withStages(List.of(
                        new Stage(storing(valuesLast(scan), plan.lastStage().root()))))
                : plan;
    }

    private static PlanNode storing(Scan whole, PlanNode node) {
        if (!(node instanceof Materialize)) {
            return node.withInputs(List.of(storing(whole, node.inputs().get(0))));
        }
        Traits used = node.traits();
        List<Expr> copies = used.schema().stream()
                .<Expr>map(column -> new Expr.ColumnRef(whole.traits().schema().indexOf(column), column.type()))
                .toList();
        return new Project(
                node.withInputs(List.of(whole)),
                copies,
                used.schema().stream().map(Column::name).toList(),
                used.key());
    }

    /** The key is first, and stays so. */
    private static Scan valuesLast(Scan scan) {
        List<Integer> order = IntStream.range(0, scan.reads().size())
                .boxed()
                .sorted(Comparator.comparing(column -> scan.reads().get(column).part() == Scan.Part.VALUE))
                .toList();
        Traits traits = scan.traits();
        TimeColumn time = scan.time();
        return scan.reading(
                order.stream().map(scan.reads()::get).toList(),
                time == null ? null : new TimeColumn(order.indexOf(time.column()), time.pattern()),
                new Traits(
                        order.stream().map(traits.schema()::get).toList(), traits.key(), true, traits.partitioning()));
    }
}
