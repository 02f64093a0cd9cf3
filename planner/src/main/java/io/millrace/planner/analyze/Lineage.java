package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Materialize;
import io.millrace.planner.plan.Over;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Rank;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Union;
import io.millrace.planner.plan.Unnest;
import io.millrace.planner.type.SqlType;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Tells where a column's values come from. */
final class Lineage {
    private Lineage() {}

    /** Whether an expression over a stream is each row's event time, in milliseconds or as a timestamp. */
    static boolean isEventTime(PlanNode stream, Expr expression) {
        if (expression instanceof Expr.Call call
                && (call.name().equals("FROM_UNIXTIME") || call.name().equals("UNIX_TIMESTAMP"))) {
            return call.arguments().size() == 1
                    && isEventTime(stream, call.arguments().get(0));
        }
        if (!(expression instanceof ColumnRef column) || stream.traits().table()) {
            return false;
        }
        if (stream instanceof Scan scan) {
            return scan.reads().get(column.index()).part() == Scan.Part.ROWTIME
                    || (scan.time() != null
                            && scan.time().column() == column.index()
                            && column.type().kind() != SqlType.Kind.STRING);
        }
        if (stream instanceof Changes) {
            return column.index() == stream.traits().schema().size() - 1;
        }
        if (stream instanceof Project project) {
            return isEventTime(project.input(), project.expressions().get(column.index()));
        }
        if (stream instanceof Union) {
            return stream.inputs().stream().allMatch(input -> isEventTime(input, column));
        }
        boolean keepsTime = stream instanceof Join join
                ? join.right().traits().table()
                : stream.inputs().size() == 1;
        return keepsTime
                && copies(stream, column.index())
                && isEventTime(stream.inputs().get(0), column);
    }

    /** The column of a table that says when the window of each row starts, if it comes of windows. */
    static OptionalInt windowStart(PlanNode table) {
        return IntStream.range(0, table.traits().schema().size())
                .filter(column -> isWindowStart(table, column))
                .findFirst();
    }

    private static boolean isWindowStart(PlanNode node, int column) {
        if (node instanceof Scan scan) {
            return scan.reads().get(column).part() == Scan.Part.WINDOW_START;
        }
        if (node instanceof Project project) {
            return project.expressions().get(column) instanceof ColumnRef copy
                    && isWindowStart(project.input(), copy.index());
        }
        if (node instanceof Aggregate aggregate) {
            List<Integer> groups = aggregate.groupBy();
            return aggregate.window() == null
                    ? column < groups.size() && isWindowStart(aggregate.input(), groups.get(column))
                    : column == groups.size();
        }
        // An outer join may pad the column with NULL.
        return !(node instanceof Join join && join.kind().keepsRight())
                && copies(node, column)
                && isWindowStart(node.inputs().get(0), column);
    }

    /** Whether a column is that of the first input. */
    private static boolean copies(PlanNode node, int column) {
        return (node instanceof Filter
                        || node instanceof Materialize
                        || node instanceof Unnest
                        || node instanceof Join
                        || node instanceof Rank
                        || node instanceof Over)
                && column < node.inputs().get(0).traits().schema().size();
    }
}
