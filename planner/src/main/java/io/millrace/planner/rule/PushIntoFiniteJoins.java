package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.FiniteJoin;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Tests each condition as early as its meaning allows: one of WHERE in the join below it, and one of a join in the
 * input that it is about, where it can narrow a read.
 */
final class PushIntoFiniteJoins implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (node instanceof Filter filter && filter.input() instanceof FiniteJoin join) {
            List<Expr> rest = new ArrayList<>(PushFilters.conjuncts(filter.condition()));
            if (join.kind() == Join.Kind.INNER) {
                rest.addAll(0, join.conditions());
                return Optional.of(new FiniteJoin(join.left(), join.right(), join.kind(), List.copyOf(rest)));
            }
            // A side that may be padded has NULLs above the join that it has not below.
            return push(join, rest, !join.kind().keepsRight(), !join.kind().keepsLeft())
                    .map(inputs -> PushFilters.filtered(join.withInputs(inputs), rest));
        }
        if (node instanceof FiniteJoin join) {
            // A side whose rows are all kept needs those that match nothing, too.
            List<Expr> rest = new ArrayList<>(join.conditions().stream()
                    .flatMap(each -> PushFilters.conjuncts(each).stream())
                    .toList());
            return push(join, rest, !join.kind().keepsLeft(), !join.kind().keepsRight())
                    .or(() -> rest.equals(join.conditions()) ? Optional.empty() : Optional.of(join.inputs()))
                    .map(inputs -> new FiniteJoin(inputs.get(0), inputs.get(1), join.kind(), List.copyOf(rest)));
        }
        if (node instanceof Filter upper
                && upper.input() instanceof Filter lower
                && !upper.traits().table()) {
            List<Expr> both = new ArrayList<>(PushFilters.conjuncts(lower.condition()));
            both.addAll(PushFilters.conjuncts(upper.condition()));
            return Optional.of(PushFilters.filtered(lower.input(), both));
        }
        return new PushFilters().apply(node);
    }

    /** Takes what it can out of the conditions, and gives the inputs with it. */
    private static Optional<List<PlanNode>> push(
            FiniteJoin join, List<Expr> conditions, boolean toLeft, boolean toRight) {
        int width = join.leftWidth();
        List<Expr> left = take(conditions, each -> toLeft && each.columns().length() <= width);
        List<Expr> right = take(conditions, each -> toRight && each.columns().nextSetBit(0) >= width);
        return left.isEmpty() && right.isEmpty()
                ? Optional.empty()
                : Optional.of(List.of(
                        PushFilters.filtered(join.left(), left),
                        PushFilters.filtered(
                                join.right(), right.stream().map(join::ofRight).toList())));
    }

    private static List<Expr> take(List<Expr> conditions, Predicate<Expr> wanted) {
        Predicate<Expr> movable = wanted.and(Expr::isDeterministic);
        List<Expr> taken = conditions.stream().filter(movable).toList();
        conditions.removeIf(movable);
        return taken;
    }
}
