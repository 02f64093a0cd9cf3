package io.millrace.planner.rule;

import io.millrace.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One pure rewrite of a node, which keeps the node's columns and meaning. */
interface Rule {
    /** Empty where the rule does not apply. */
    Optional<PlanNode> apply(PlanNode node);

    /** Applies the rule throughout a plan, inputs first, until it applies nowhere. */
    default PlanNode everywhere(PlanNode plan) {
        return settle(plan, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    /** A rewritten node is visited again, but not the settled nodes that it kept below it. */
    private PlanNode settle(PlanNode plan, Set<PlanNode> settled) {
        if (settled.contains(plan)) {
            return plan;
        }
        List<PlanNode> inputs = new ArrayList<>();
        for (PlanNode input : plan.inputs()) {
            inputs.add(settle(input, settled));
        }
        PlanNode node = plan.withInputs(inputs);
        Optional<PlanNode> rewritten = apply(node);
        if (rewritten.isPresent()) {
            return settle(rewritten.get(), settled);
        }
        settled.add(node);
        return node;
    }
}
