package io.millrace.planner.rule;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.expr.Expr.ColumnRef;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.Filter;
import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.Numbered;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Project;
import io.millrace.planner.plan.Union;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Drops rows before they are joined, united or grouped, and so before they are repartitioned or stored.
 *
 * <p>Only conditions that cannot fail are moved past a join or a projection: lower down they meet rows that a join or
 * an earlier condition would have removed, and would report failures for them.
 */
final class PushFilters implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (!(node instanceof Filter filter)) {
            return Optional.empty();
        }
        PlanNode input = filter.input();
        if (input instanceof Join join) {
            return pushInto(join, filter);
        }
        if (input instanceof Union && filter.isDeterministic()) {
            return Optional.of(input.withInputs(input.inputs().stream()
                    .map(each -> filtered(each, List.of(filter.condition()), filter.blind()))
                    .toList()));
        }
        if (input instanceof Project project) {
            List<Expr> expressions = project.expressions();
            return push(
                    filter,
                    0,
                    filter.blind(),
                    condition -> condition.columns().stream()
                            .allMatch(column -> expressions.get(column) instanceof ColumnRef),
                    condition -> condition.substitute(column -> expressions.get(column.index())));
        }
        if (input instanceof Filter inner && !filter.condition().canFail()) {
            // A subquery's own WHERE, or what was left of it, need not hold the outer one back.
            List<Expr> both = Stream.of(inner, filter)
                    .flatMap(each -> conjuncts(each.condition()).stream())
                    .toList();
            return Optional.of(new Filter(inner.input(), new Expr.And(both), filter.blind() || inner.blind()));
        }
        if (input instanceof Numbered numbered) {
            int width = numbered.input().traits().schema().size();
            return push(filter, 0, false, condition -> condition.columns().length() <= width, condition -> condition);
        }
        if (input instanceof Aggregate groups
                && groups.window() == null
                && groups.ttlMillis() == 0
                && groups.empty() == Aggregate.Empty.REMOVED
                && !groups.groupBy().isEmpty()) {
            List<Integer> groupBy = groups.groupBy();
            return push(
                    filter,
                    0,
                    true,
                    condition -> condition.columns().length() <= groupBy.size(),
                    condition ->
                            condition.substitute(column -> new ColumnRef(groupBy.get(column.index()), column.type())));
        }
        return Optional.empty();
    }

    /**
     * An outer join of streams needs every row, if only to move the clock that releases its padded rows. A join that
     * repeats deletes would pass on those of a filter below it.
     */
    private static Optional<PlanNode> pushInto(Join join, Filter filter) {
        if ((join.method() == Join.Method.STREAMS && join.kind() != Join.Kind.INNER) || join.repeatsDeletes()) {
            return Optional.empty();
        }
        int leftWidth = join.left().traits().schema().size();
        return push(
                        filter,
                        0,
                        true,
                        condition ->
                                !join.kind().keepsRight() && condition.columns().length() <= leftWidth,
                        condition -> condition)
                .or(() -> push(
                        filter,
                        1,
                        true,
                        condition ->
                                !join.kind().keepsLeft() && condition.columns().nextSetBit(0) >= leftWidth,
                        condition -> condition.substitute(
                                column -> new ColumnRef(column.index() - leftWidth, column.type()))));
    }

    /**
     * Moves the conditions that can go to one input of the filter's input.
     *
     * @param blind whether a spare delete does no harm there
     */
    private static Optional<PlanNode> push(
            Filter filter, int side, boolean blind, Predicate<Expr> available, UnaryOperator<Expr> translate) {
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
        inputs.set(side, filtered(inputs.get(side), pushed, blind));
        return Optional.of(filtered(filter.input().withInputs(inputs), kept, filter.blind()));
    }

    static List<Expr> conjuncts(Expr condition) {
        return condition instanceof Expr.And and
                ? and.operands().stream()
                        .flatMap(operand -> conjuncts(operand).stream())
                        .toList()
                : List.of(condition);
    }

    static PlanNode filtered(PlanNode input, List<Expr> conditions) {
        return filtered(input, conditions, false);
    }

    private static PlanNode filtered(PlanNode input, List<Expr> conditions, boolean blind) {
        if (conditions.isEmpty()) {
            return input;
        }
        return new Filter(
                input,
                conditions.size() == 1 ? conditions.get(0) : new Expr.And(List.copyOf(conditions)),
                blind && MaterializeTables.forgetsRows(input));
    }
}
