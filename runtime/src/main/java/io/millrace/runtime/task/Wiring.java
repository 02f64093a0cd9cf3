package io.millrace.runtime.task;

import io.millrace.planner.plan.Join;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.StagedPlan;
import io.millrace.planner.plan.Union;
import java.util.function.IntFunction;

/**
 * A staged plan and what joins its stages.
 *
 * @param repartitionTopic the topic that a stage sends to, by the stage's index
 * @param singlePartition whether every topic has one partition, whatever the plan says
 */
public record Wiring(String query, StagedPlan plan, IntFunction<String> repartitionTopic, boolean singlePartition) {
    /** The topic that a scan or a receive reads. */
    public String topicOf(PlanNode leaf) {
        return leaf instanceof Receive receive ? repartitionTopic.apply(receive.stage()) : ((Scan) leaf).topic();
    }

    /** Whether a stage after this one goes by event time, to close windows or to order the sides of a join. */
    boolean isTimed(int stage) {
        return plan.stages().stream()
                .skip(stage + 1L)
                .flatMap(later -> later.root().walk())
                .anyMatch(node -> node.inputs().size() > 1 || node.goesByTime());
    }

    /** Whether a quiet source of this stage would hold back anything but its own rows. */
    public boolean sharesTime(int stage) {
        return isTimed(stage)
                || plan.stages()
                        .get(stage)
                        .root()
                        .walk()
                        .anyMatch(
                                node -> node instanceof Union || (node instanceof Join join && join.within() != null));
    }

    int partitions(int planned) {
        return singlePartition ? 1 : planned;
    }
}
