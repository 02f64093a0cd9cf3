package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.function.Functions;
import io.millrace.planner.plan.Await;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Parts;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Gives the expressions that call a function which returns a future a step of their own, where rows can wait. */
public final class AwaitFutures implements Rule {
    private AwaitFutures() {}

    /** Refuses such a call wherever rows cannot wait. */
    static PlanNode in(PlanNode root) {
        if (!Functions.areExtended() || futures(root).isEmpty()) {
            return root;
        }
        PlanNode plan = new AwaitFutures().everywhere(root);
        List<Expr.Call> stray = new ArrayList<>(futures(plan));
        Parts.of(plan, Await.class)
                .forEach(await -> futures(await.expressions()).forEach(stray::remove));
        if (!stray.isEmpty()) {
            throw misplaced(stray.get(0));
        }
        return plan;
    }

    /** For a pull query, whose rows do not wait. */
    public static void refuseIn(PlanNode root) {
        List<Expr.Call> calls = Functions.areExtended() ? futures(root) : List.of();
        if (!calls.isEmpty()) {
            throw misplaced(calls.get(0));
        }
    }

    public static SqlException misplaced(Expr.Call call) {
        return SqlException.of(ErrorCode.INVALID_QUERY)
                .because(
                        "%s returns a future, so only a persistent or push query can call it, on the rows of a stream",
                        call.name())
                .hint("Call it in the SELECT list of a subquery over a stream. CHANGES(table) makes one of a table.");
    }

    private static List<Expr.Call> futures(Object part) {
        return Parts.of(part, Expr.Call.class).stream()
                .filter(call -> Functions.installed().overloadOf(call).returnsFuture())
                .toList();
    }

    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (node instanceof Filter filter
                && !filter.traits().table()
                && !futures(filter.condition()).isEmpty()) {
            Traits rows = filter.traits();
            int width = rows.schema().size();
            return Optional.of(new Project(
                    new Filter(
                            new Await(filter.input(), List.of(filter.condition())),
                            new ColumnRef(width, SqlType.BOOLEAN)),
                    IntStream.range(0, width)
                            .<Expr>mapToObj(at -> new ColumnRef(at, rows.types().get(at)))
                            .toList(),
                    rows.schema().stream().map(SqlType.Column::name).toList(),
                    rows.key()));
        }
        if (node instanceof Project project
                && !project.traits().table()
                && !futures(project.expressions()).isEmpty()) {
            int width = project.input().traits().schema().size();
            List<Expr> awaited = project.expressions().stream()
                    .filter(value -> !futures(value).isEmpty())
                    .distinct()
                    .toList();
            return Optional.of(new Project(
                    new Await(project.input(), awaited),
                    project.expressions().stream()
                            .map(value -> awaited.contains(value)
                                    ? new ColumnRef(width + awaited.indexOf(value), value.type())
                                    : value)
                            .toList(),
                    project.names(),
                    project.key()));
        }
        return Optional.empty();
    }
}
