package io.millrace.planner.plan;

import java.util.List;

/**
 * A persistent query as it is stored and run.
 *
 * @param stages senders before their receivers; the last writes the result
 * @param mergesUpdates whether a table's changes to one key within an epoch may be written as one
 * @param edition raised by each replacement after which a table's stored rows must be written to its topic again
 * @param idleMillis how long an input must be quiet for its event time to move on by as much; 0 for never
 */
public record StagedPlan(
        List<Stage> stages, boolean mergesUpdates, Strictness strictness, int edition, long idleMillis) {
    public StagedPlan(List<Stage> stages, boolean mergesUpdates) {
        this(stages, mergesUpdates, Strictness.LENIENT, 0, 0);
    }

    public StagedPlan withStages(List<Stage> others) {
        return new StagedPlan(others, mergesUpdates, strictness, edition, idleMillis);
    }

    public StagedPlan withStrictness(Strictness other) {
        return new StagedPlan(stages, mergesUpdates, other, edition, idleMillis);
    }

    public StagedPlan withEdition(int other) {
        return new StagedPlan(stages, mergesUpdates, strictness, other, idleMillis);
    }

    public StagedPlan withIdleTimeout(long millis) {
        return new StagedPlan(stages, mergesUpdates, strictness, edition, millis);
    }

    public StagedPlan unmerged() {
        return new StagedPlan(stages, false, strictness, edition, idleMillis);
    }

    public Stage lastStage() {
        return stages.get(stages.size() - 1);
    }

    /** Whether a partition of its output stream takes rows of several source partitions, in no order of time. */
    public boolean interleavesOutput() {
        if (!(lastStage().root() instanceof Sink sink) || sink.traits().table()) {
            return false;
        }
        if (stages.stream()
                .flatMap(stage -> stage.leaves().stream())
                .anyMatch(leaf -> leaf instanceof Scan read && read.survey().interleaved())) {
            return true;
        }
        if (stages.size() > 1 || !(lastStage().leaves().get(0) instanceof Scan scan)) {
            return stages.stream().anyMatch(stage -> stage.partitions() > 1);
        }
        int tasks = lastStage().partitions();
        boolean staysPut = sink.layout().keyColumns().isEmpty()
                || (sink.keepsSourceKey()
                        && sink.layout().keyFormat().equals(scan.layout().keyFormat()));
        return tasks > 1 && !(staysPut && sink.partitions() == tasks);
    }
}
