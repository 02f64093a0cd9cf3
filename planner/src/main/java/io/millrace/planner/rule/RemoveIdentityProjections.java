package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Traits;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Removes a projection that changes neither columns, names nor key. */
final class RemoveIdentityProjections implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (!(node instanceof Project project)) {
            return Optional.empty();
        }
        List<Expr> expressions = project.expressions();
        boolean copies = IntStream.range(0, expressions.size())
                .allMatch(position ->
                        expressions.get(position) instanceof ColumnRef column && column.index() == position);
        Traits below = project.input().traits();
        return copies
                        && project.key().equals(below.key())
                        && project.traits().schema().equals(below.schema())
                ? Optional.of(project.input())
                : Optional.empty();
    }
}
