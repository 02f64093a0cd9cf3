package io.millrace.planner.rule;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.plan.Aggregate;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.WindowSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Sends one row for each group and epoch through Kafka, instead of one for each record. */
final class AggregateBeforeRepartition implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (!(node instanceof Aggregate whole
                && whole.phase() == Aggregate.Phase.WHOLE
                && whole.input() instanceof Repartition repartition
                && splits(whole))) {
            return Optional.empty();
        }
        Aggregate partial = new Aggregate(
                repartition.input(),
                whole.groupBy(),
                whole.window(),
                whole.calls(),
                Aggregate.Phase.PARTIAL,
                whole.dropsNullKeys());
        List<Integer> groupBy =
                IntStream.range(0, whole.groupBy().size()).boxed().toList();
        return Optional.of(new Aggregate(
                new Repartition(partial, repartition.partitioning().withColumns(groupBy)),
                groupBy,
                whole.window(),
                whole.calls().stream()
                        .map(call -> call.withArguments(List.of()))
                        .toList(),
                Aggregate.Phase.MERGE,
                whole.dropsNullKeys()));
    }

    private static boolean splits(Aggregate aggregate) {
        WindowSpec window = aggregate.window();
        return !aggregate.input().traits().table()
                && (window == null || window.kind() != WindowSpec.Kind.SESSION)
                && aggregate.calls().stream().allMatch(AggregateCall::merges);
    }
}
