package io.millrace.planner.rule;

import io.millrace.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One pure rewrite of a node, which keeps the node's columns and meaning. */
interface Rule {
    /** Empty where the rule does not apply. */
    Optional<PlanNode> apply(PlanNode node);

    /** Applies the rule throughout a plan, inputs first, until it applies nowhere. */
    default PlanNode everywhere(PlanNode plan) {
        List<PlanNode> inputs = new ArrayList<>();
        for (PlanNode input : plan.inputs()) {
            inputs.add(everywhere(input));
        }
        PlanNode node = plan.withInputs(inputs);
        Optional<PlanNode> rewritten = apply(node);
        return rewritten.isPresent() ? everywhere(rewritten.get()) : node;
    }
}
