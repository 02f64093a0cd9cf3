package io.millrace.runtime.slot;

import io.millrace.planner.plan.Parts;
import io.millrace.runtime.cluster.Deployment;
import io.millrace.sql.error.SqlException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows which slots hold a task that this node cannot run, because it lacks a function. Thread-safe. */
final class Fitness {
    private static final Logger LOG = LoggerFactory.getLogger(Fitness.class);

    private record Verdict(int version, boolean fit) {}

    /** By query number. Searching a plan is slow. */
    private final Map<Integer, Verdict> verdicts = new HashMap<>();

    synchronized Set<Integer> unfitSlots(Map<Integer, Deployment> deployments) {
        verdicts.keySet().retainAll(deployments.keySet());
        Set<Integer> slots = new HashSet<>();
        for (Deployment query : deployments.values()) {
            if (query.state() != Deployment.State.STOPPING && !isFit(query)) {
                for (int stage = 0; stage < query.stages().size(); stage++) {
                    for (int task = 0; task < query.plan().stages().get(stage).partitions(); task++) {
                        slots.add(Slot.of(query, stage, task));
                    }
                }
            }
        }
        return slots;
    }

    private boolean isFit(Deployment query) {
        Verdict known = verdicts.get(query.number());
        if (known == null || known.version != query.version()) {
            known = new Verdict(query.version(), hasFunctionsOf(query));
            verdicts.put(query.number(), known);
        }
        return known.fit;
    }

    private static boolean hasFunctionsOf(Deployment query) {
        try {
            Parts.functionsOf(query.plan());
            return true;
        } catch (SqlException e) {
            LOG.warn("This node leaves {} to others, if they can run it: {}", query.queryId(), e.getMessage());
            return false;
        }
    }
}
