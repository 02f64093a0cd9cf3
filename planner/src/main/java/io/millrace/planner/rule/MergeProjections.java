package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Makes one projection of two, where that computes nothing twice and keeps each failure to its own column: a failure
 * in the inner one gives the outer a NULL to work on, which an expression that had absorbed it would never see.
 */
final class MergeProjections implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (!(node instanceof Project outer && outer.input() instanceof Project inner && canMerge(outer, inner))) {
            return Optional.empty();
        }
        List<Expr> merged = outer.expressions().stream()
                .map(expression ->
                        expression.substitute(column -> inner.expressions().get(column.index())))
                .toList();
        return Optional.of(new Project(inner.input(), merged, outer.names(), outer.key()));
    }

    private static boolean canMerge(Project outer, Project inner) {
        BitSet taken = new BitSet();
        for (int position = 0; position < outer.expressions().size(); position++) {
            Expr expression = outer.expressions().get(position);
            if (expression.columns().stream()
                    .allMatch(column -> inner.expressions().get(column) instanceof ColumnRef)) {
                continue;
            }
            // Of a tombstone only key columns are computed, so a computed column must stay what it was.
            if (!(expression instanceof ColumnRef computed)
                    || taken.get(computed.index())
                    || outer.key().contains(position) != inner.key().contains(computed.index())) {
                return false;
            }
            taken.set(computed.index());
        }
        return true;
    }
}
