package io.millrace.planner.plan;

import java.util.List;

/**
 * A persistent query as it is stored and run.
 *
 * @param stages senders before their receivers; the last writes the result
 * @param mergesUpdates whether a table's changes to one key within an epoch may be written as one
 */
public record StagedPlan(List<Stage> stages, boolean mergesUpdates) {
    public Stage lastStage() {
        return stages.get(stages.size() - 1);
    }
}
