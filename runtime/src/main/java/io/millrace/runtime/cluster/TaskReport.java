package io.millrace.runtime.cluster;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a task last committed, as any node can see it.
 *
 * @param version of the deployment that it ran as
 * @param inputs one for each scan or receive of the stage
 * @param recordsIn records of sources, and not rows from an earlier stage
 * @param changelogEnd the offset after its last change
 */
public record TaskReport(
        int stage,
        int partition,
        int version,
        Status status,
        List<Position> inputs,
        long changelogEnd,
        Vitals vitals,
        long recordsIn,
        long recordsOut,
        long tableChanges,
        long filtered,
        Map<SkipReason, Long> skipped,
        Map<SkipReason, Long> deadLetters) {

    /** Why it is {@link Status#FAILED}, in the user's terms. */
    public @Nullable String error() {
        return vitals.errorIn(status);
    }

    /** Checkpoints store the ordinals, so only add at the end. */
    public enum Status {
        /** It has committed nothing yet. */
        STARTING,
        RUNNING,
        /** It is retried from its checkpoint, with a growing pause. */
        FAILED,
        STOPPED,
        /** It has been replaying its changelog for a while. */
        RESTORING
    }

    /** The first offset of an input whose effects are not committed, or {@link Deployment#OLDEST}. */
    public record Position(String topic, int partition, long nextOffset) {}
}
