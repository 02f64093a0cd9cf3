package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Drops a stream's rows before they are joined, and so before any repartition that the join needs.
 *
 * <p>Only conditions that cannot fail are moved: lower down they meet rows that a join or an earlier condition would
 * have removed, and would report failures for them.
 */
final class PushFilters implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (!(node instanceof Filter filter) || filter.traits().table()) {
            return Optional.empty();
        }
        if (filter.input() instanceof Join join) {
            return pushInto(join, filter);
        }
        if (filter.input() instanceof Project project) {
            List<Expr> expressions = project.expressions();
            return push(
                    filter,
                    0,
                    condition -> condition.columns().stream()
                            .allMatch(column -> expressions.get(column) instanceof ColumnRef),
                    condition -> condition.substitute(column -> expressions.get(column.index())));
        }
        return Optional.empty();
    }

    /** An outer join of streams needs every row, if only to move the clock that releases its padded rows. */
    private static Optional<PlanNode> pushInto(Join join, Filter filter) {
        boolean streams = join.method() == Join.Method.STREAMS;
        if (streams && join.kind() != Join.Kind.INNER) {
            return Optional.empty();
        }
        int leftWidth = join.left().traits().schema().size();
        return push(filter, 0, condition -> condition.columns().length() <= leftWidth, condition -> condition)
                .or(() -> push(
                        filter,
                        1,
                        condition -> streams && condition.columns().nextSetBit(0) >= leftWidth,
                        condition -> condition.substitute(
                                column -> new ColumnRef(column.index() - leftWidth, column.type()))));
    }

    /** Moves the conditions that can go to one input of the filter's input. */
    private static Optional<PlanNode> push(
            Filter filter, int side, Predicate<Expr> available, UnaryOperator<Expr> translate) {
        List<Expr> pushed = new ArrayList<>();
        List<Expr> kept = new ArrayList<>();
        for (Expr condition : conjuncts(filter.condition())) {
            if (!condition.canFail() && condition.isDeterministic() && available.test(condition)) {
                pushed.add(translate.apply(condition));
            } else {
                kept.add(condition);
            }
        }
        if (pushed.isEmpty()) {
            return Optional.empty();
        }
        List<PlanNode> inputs = new ArrayList<>(filter.input().inputs());
        inputs.set(side, filtered(inputs.get(side), pushed));
        return Optional.of(filtered(filter.input().withInputs(inputs), kept));
    }

    static List<Expr> conjuncts(Expr condition) {
        return condition instanceof Expr.And and ? and.operands() : List.of(condition);
    }

    static PlanNode filtered(PlanNode input, List<Expr> conditions) {
        if (conditions.isEmpty()) {
            return input;
        }
        return new Filter(input, conditions.size() == 1 ? conditions.get(0) : new Expr.And(List.copyOf(conditions)));
    }
}
