package io.millrace.planner.rule;

import io.millrace.planner.plan.Collect;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Repartition;
import java.util.List;
import java.util.Optional;

/** For ORDER BY with LIMIT, each holder sends only those of its rows that could be among the first. */
final class TopBeforeGather implements Rule {
    @Override
    public Optional<PlanNode> apply(PlanNode node) {
        if (node instanceof Collect top
                && top.limit() != Collect.ALL
                && !top.orderBy().isEmpty()
                && top.input() instanceof Repartition gather
                && !(gather.input() instanceof Collect)) {
            return Optional.of(top.withInputs(
                    List.of(Repartition.gather(new Collect(gather.input(), top.orderBy(), 0, top.reach())))));
        }
        return Optional.empty();
    }
}
