package io.millrace.runtime.durable;

import io.millrace.runtime.cluster.Deployment;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.DiskView;
import io.millrace.runtime.state.TaskState;
import io.millrace.runtime.task.Checkpoint;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Says what a task's local state is a copy of. It is written in the same batch as the state.
 *
 * @param topicId of the topic that the state restores from; empty if the broker gives none
 * @param changelogOffset of the last change applied, or -1
 * @param currentAtMillis when the copy was last caught up, or began to be restored from nothing
 * @param checkpoint that goes with the state, or an earlier one while changes are being replayed; null until a restore
 *     from nothing is done
 */
public record LocalPosition(
        String topicId,
        long changelogOffset,
        long currentAtMillis,
        @Nullable Checkpoint checkpoint) {
    private static final int VERSION = 1;
    private static final Duration MAX_AGE_OF_CHANGELOG_COPY = Deployment.Placement.TOMBSTONE_RETENTION.dividedBy(2);

    byte[] encode() {
        ByteWriter out = new ByteWriter().writeByte(VERSION).writeString(topicId);
        out.writeSigned(changelogOffset).writeSigned(currentAtMillis);
        return out.writeSized(checkpoint == null ? new byte[0] : checkpoint.encode())
                .toArray();
    }

    /** Where the replay of a changelog up to {@code lastOffset} starts. State that cannot lead there is removed. */
    static LocalPosition resume(TaskState state, String topicId, long lastOffset, long wallMillis) {
        LocalPosition found = of(state);
        if (found != null
                && found.leadsTo(
                        topicId,
                        found.changelogOffset,
                        lastOffset,
                        wallMillis - MAX_AGE_OF_CHANGELOG_COPY.toMillis())) {

            return found;
        }
        wipe(state);
        return new LocalPosition(topicId, -1, wallMillis, null);
    }

    /** A copy that is behind may have missed deletes that compaction has since dropped, which nothing would report. */
    boolean leadsTo(String wantedTopicId, long offset, long targetOffset, long oldestMillis) {
        return topicId.equals(wantedTopicId)
                && (offset == targetOffset || (offset < targetOffset && currentAtMillis > oldestMillis));
    }

    static void wipe(TaskState state) {
        // State is never written without a position, and needless range deletions slow every read.
        if (state.position() != null && !state.wipe()) {
            throw ChangelogReader.superseded();
        }
    }

    /** Null if there is no state, or none that this release can use. */
    public static @Nullable LocalPosition of(DiskView state) {
        byte[] bytes = state.position();
        if (bytes == null || bytes[0] != VERSION) {
            return null;
        }
        ByteReader in = new ByteReader().reset(bytes, 1, bytes.length - 1);
        String topicId = in.readString();
        long changelogOffset = in.readSigned();
        long currentAtMillis = in.readSigned();
        byte[] checkpoint = in.readSized();
        return new LocalPosition(
                topicId,
                changelogOffset,
                currentAtMillis,
                checkpoint.length == 0 ? null : Checkpoint.decode(checkpoint));
    }
}
