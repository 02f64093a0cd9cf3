package io.millrace.runtime.cluster;

import io.millrace.planner.plan.StagedPlan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A persistent query with all that was settled when it was created. It is stored on the command topic, and its
 * topics exist before it is.
 *
 * @param number names its tasks' state and checkpoints; positive, and never reused in a cluster
 * @param version raised each time that it is replaced, paused or resumed; its tasks then restart from their checkpoints
 * @param stages one for each stage of the plan
 * @param topicIds the id of every topic it reads or writes, by name, where the broker gives one
 * @param startOffsets for each topic it scans, where each partition starts; {@link #OLDEST} for the oldest record
 *     that is left when the task starts
 */
public record Deployment(
        String queryId,
        int number,
        int version,
        StagedPlan plan,
        List<Placement> stages,
        Map<String, String> topicIds,
        Map<String, List<Long>> startOffsets,
        State state) {

    public static final long OLDEST = -1;

    public enum State {
        RUNNING,
        /** Its tasks take no input, and its table stays readable. */
        PAUSED,
        /** Each task commits a last checkpoint that says it has stopped. Only then may its topics be deleted. */
        STOPPING
    }

    /**
     * Where a stage runs, and its internal topics.
     *
     * @param slotBase partition p runs in slot {@code (slotBase + p) mod slotCount}
     * @param slotCount kept here so that adding partitions to the slot topic moves no task away from its checkpoint
     * @param changelogTopic if the stage needs one: compact-only, keeping deletes for {@link #TOMBSTONE_RETENTION},
     *     with a partition for each task
     * @param repartitionTopic if the stage's root is a repartition: with its partition count and unlimited retention
     */
    public record Placement(
            int slotBase,
            int slotCount,
            @Nullable String changelogTopic,
            @Nullable String repartitionTopic) {
        public static final Duration TOMBSTONE_RETENTION = Duration.ofDays(7);
    }

    public Deployment withState(State state) {
        return new Deployment(queryId, number, version + 1, plan, stages, topicIds, startOffsets, state);
    }

    /** The plan must give the state and the internal topics the meaning that they have. */
    public Deployment withPlan(StagedPlan plan) {
        return new Deployment(queryId, number, version + 1, plan, stages, topicIds, startOffsets, state);
    }
}
