package io.millrace.planner.analyze;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.AggregateCall.Refold;
import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Changes;
import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.typing.ResolvedAggregate;
import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Identifier;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Set;
import java.util.function.Function;

/** Chooses how an aggregate call stays right under DISTINCT, in sessions that merge, and as a table's rows change. */
final class Upkeep {
    private Upkeep() {}

    /** For a stream's groups or windows. */
    static ResolvedAggregate ofStream(Expression.Call written, ResolvedAggregate resolved) {
        return isDistinct(written, resolved) ? resolved.with(resolved.call().counted(true, null)) : resolved;
    }

    /** For state that holds all that the call knows, such as a session's or a frame's. */
    static ResolvedAggregate selfContained(Expression.Call written, ResolvedAggregate resolved) {
        return isDistinct(written, resolved)
                ? resolved.with(
                        resolved.call().gathered(resolved.arguments().get(0).type()))
                : resolved;
    }

    static ResolvedAggregate ofTable(
            Expression.Call written,
            ResolvedAggregate resolved,
            Dialect dialect,
            Function<Expression.Call, ResolvedAggregate> analyzer) {
        AggregateCall call = resolved.call();
        boolean distinct = isDistinct(written, resolved);
        if (call.function().equals("COUNT_DISTINCT")) {
            // Its sketch cannot forget a value, and the exact count is as good an estimate.
            ResolvedAggregate count = analyzer.apply(new Expression.Call(
                    new Identifier("COUNT", written.span()),
                    written.arguments(),
                    false,
                    true,
                    written.filter(),
                    written.span()));
            return count.with(count.call().counted(true, null));
        }
        Refold refold = switch (call.function()) {
            case "MIN" -> new Refold(false, 1);
            case "MAX" -> new Refold(true, 1);
            case "TOPK", "TOPKDISTINCT" -> new Refold(true, limit(call));
            case "COLLECT_SET" -> new Refold(false, limit(call));
            case "COLLECT_LIST" ->
                dialect.listsTableRowsByArrival() && !distinct ? null : new Refold(false, limit(call));
            default -> null;
        };
        if (refold == null && !call.retracts()) {
            SqlException refusal = SqlException.at(written.span(), ErrorCode.NOT_SUPPORTED)
                    .because(
                            "%s cannot aggregate a table, because it cannot take back a row that changes",
                            call.function());
            throw call.function().endsWith("_BY_OFFSET")
                    ? refusal.hint(
                            "A table's rows have no order. Use TOPK(time, value, 1) or ROW_NUMBER, or aggregate CHANGES(table).")
                    : refusal;
        }
        boolean eachOnce = distinct
                || call.function().equals("TOPKDISTINCT")
                || call.function().equals("COLLECT_SET");
        return refold == null && !distinct ? resolved : resolved.with(call.counted(eachOnce, refold));
    }

    /** A step that takes back a table's replaced rows must be given them as it was given them before. */
    static void requireRepeatable(PlanNode plan, Span span) {
        if (plan.walk()
                .anyMatch(node -> (node instanceof Grouping || node instanceof Changes)
                        && varies(node.inputs().get(0)))) {
            throw SqlException.at(span, ErrorCode.INVALID_AGGREGATE)
                    .because(
                            "to group or rank a table is to take back rows as they were added, so they cannot depend on the clock or on chance")
                    .hint("Keep those rows with CREATE TABLE ... AS SELECT, and read that table.");
        }
    }

    private static boolean varies(PlanNode node) {
        return node.traits().table()
                && (!node.isDeterministic() || node.inputs().stream().anyMatch(Upkeep::varies));
    }

    private static int limit(AggregateCall call) {
        return !call.settings().isEmpty() && ((Expr.Literal) call.settings().get(0)).value() instanceof Integer limit
                ? limit
                : Integer.MAX_VALUE;
    }

    private static boolean isDistinct(Expression.Call written, ResolvedAggregate resolved) {
        if (written.distinct() && written.arguments().isEmpty()) {
            throw SqlException.at(written.span(), ErrorCode.INVALID_ARGUMENTS).because("DISTINCT needs a value");
        }
        return written.distinct()
                && !Set.of("MIN", "MAX").contains(resolved.call().function());
    }
}
