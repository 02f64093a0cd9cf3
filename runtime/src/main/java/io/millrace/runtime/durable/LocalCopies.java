package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.Deployments;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.slot.CheckpointBoard;
import io.millrace.runtime.slot.SlotCopy;
import io.millrace.runtime.state.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures this node's local state against the cluster's checkpoints. Thread-safe. */
public final class LocalCopies {
    /** Under load a follower is always about a commit behind, so one that was level this recently counts as warm. */
    private static final long LEVEL_FOR_MILLIS = 5_000;

    private final Deployments deployments;
    private final CheckpointBoard board;
    private final Database database;
    private final Platform platform;

    public LocalCopies(Deployments deployments, CheckpointBoard board, Database database, Platform platform) {
        this.deployments = deployments;
        this.board = board;
        this.database = database;
        this.platform = platform;
    }

    /** What it has of each slot. Only tasks with a changelog count, since no other can be warmed up. */
    public List<SlotCopy> bySlot() {
        List<SlotCopy> slots = new ArrayList<>(Collections.nCopies(board.slotCount(), SlotCopy.NOT_NEEDED));
        for (TaskSpec task : TaskSpec.allOf(deployments.current().values())) {
            if (task.changelogTopic() != null && task.slot() < slots.size()) {
                LocalPosition position = position(task);
                boolean level = position != null
                        && position.checkpoint() != null
                        && platform.wallMillis() - position.currentAtMillis() < LEVEL_FOR_MILLIS;
                SlotCopy copy = new SlotCopy(position != null, level ? 0 : lag(task, position));
                slots.set(task.slot(), slots.get(task.slot()).plus(copy));
            }
        }
        return slots;
    }

    /** Null if there is no copy of the task's present changelog. */
    @Nullable
    LocalPosition position(TaskSpec task) {
        LocalPosition position = LocalPosition.of(database.view(task.id()));
        return position != null && position.topicId().equals(task.restoreTopicId()) ? position : null;
    }

    /** In changelog offsets. */
    long lag(TaskSpec task, @Nullable LocalPosition position) {
        return board.isLoaded()
                ? Math.max(
                        0,
                        task.committed(board).changelogOffset() - (position == null ? -1 : position.changelogOffset()))
                : SlotCopy.UNKNOWN;
    }
}
