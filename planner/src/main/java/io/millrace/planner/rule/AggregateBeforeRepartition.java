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
        Aggregate partial = whole.inPhase(Aggregate.Phase.PARTIAL, repartition.input(), whole.groupBy(), whole.calls());
        List<Integer> groupBy =
                IntStream.range(0, whole.groupBy().size()).boxed().toList();
        return Optional.of(whole.inPhase(
                Aggregate.Phase.MERGE,
                new Repartition(partial, repartition.partitioning().translated(whole.groupBy(), groupBy)),
                groupBy,
                whole.calls().stream()
                        .map(call -> call.withArguments(List.of()))
                        .toList()));
    }

    private static boolean splits(Aggregate aggregate) {
        WindowSpec window = aggregate.window();
        return !aggregate.input().traits().table()
                && aggregate.ttlMillis() == 0
                && !aggregate.hasOwnClock()
                && (window == null || window.kind() != WindowSpec.Kind.SESSION)
                && aggregate.calls().stream().allMatch(AggregateCall::merges);
    }
}
