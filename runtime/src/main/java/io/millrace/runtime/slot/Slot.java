package io.millrace.runtime.slot;

import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.state.TaskId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the owner of a slot knows to be committed in it. It belongs to the owner's thread. */
public final class Slot {
    /** How often all checkpoints are written again, which bounds what a takeover reads. */
    private static final long REWRITE_MILLIS = 60_000;

    private final int number;
    private final Map<TaskId, byte[]> checkpoints;
    private final Set<TaskId> forgotten = new HashSet<>();
    private long fullSetOffset;
    private long fullSetMillis;

    Slot(int number, Map<TaskId, byte[]> checkpoints, long fullSetOffset) {
        this.number = number;
        this.checkpoints = new HashMap<>(checkpoints);
        this.fullSetOffset = fullSetOffset;
    }

    /** The slot of a task. */
    public static int of(Deployment deployment, int stage, int partition) {
        Deployment.Placement placement = deployment.stages().get(stage);
        return (placement.slotBase() + partition) % placement.slotCount();
    }

    public int number() {
        return number;
    }

    public byte @Nullable [] checkpoint(TaskId task) {
        return checkpoints.get(task);
    }

    /**
     * Marks the checkpoints of all other queries for removal. The command log must have been read to its end since
     * the takeover, or a query that this node has not heard of would lose its place.
     */
    public void retainQueries(Set<Integer> queries) {
        checkpoints.keySet().stream()
                .filter(task -> !queries.contains(task.query()))
                .forEach(forgotten::add);
        checkpoints.keySet().removeAll(forgotten);
    }

    public boolean hasForgotten() {
        return !forgotten.isEmpty();
    }

    /** What a transaction must write here in order to commit these checkpoints. */
    public Write prepare(Map<TaskId, byte[]> updates, long wallMillis) {
        boolean full = Math.abs(wallMillis - fullSetMillis) >= REWRITE_MILLIS;
        Map<TaskId, byte @Nullable []> records = new HashMap<>(full ? checkpoints : Map.of());
        records.putAll(updates);
        forgotten.forEach(task -> records.put(task, null));
        return new Write(records, full, wallMillis);
    }

    /** Records for the slot's partition; a null value removes a checkpoint. */
    public final class Write {
        private final Map<TaskId, byte @Nullable []> records;
        private final boolean full;
        private final long wallMillis;

        private Write(Map<TaskId, byte @Nullable []> records, boolean full, long wallMillis) {
            this.records = records;
            this.full = full;
            this.wallMillis = wallMillis;
        }

        public Map<TaskId, byte @Nullable []> records() {
            return records;
        }

        /** The group offset to commit, given where the first of the records went: where a takeover starts reading. */
        public long resumeOffset(long firstOffset) {
            return full ? firstOffset : fullSetOffset;
        }

        public void committed(long firstOffset) {
            fullSetOffset = resumeOffset(firstOffset);
            fullSetMillis = full ? wallMillis : fullSetMillis;
            forgotten.clear();
            records.forEach((task, checkpoint) -> checkpoints.compute(task, (unused, old) -> checkpoint));
        }
    }
}
