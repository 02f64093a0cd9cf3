package io.millrace.runtime.durable;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.DiskView;
import io.millrace.runtime.task.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * Says what a task's local state is a copy of. It is written in the same batch as the state.
 *
 * @param topicId of the topic that the state restores from; empty if the broker gives none
 * @param changelogOffset of the last change applied, or -1
 * @param currentAtMillis when the copy was last caught up, or began to be restored from nothing
 * @param checkpoint that goes with the state; null in the middle of a restore
 */
public record LocalPosition(
        String topicId,
        long changelogOffset,
        long currentAtMillis,
        @Nullable Checkpoint checkpoint) {
    private static final int VERSION = 1;

    byte[] encode() {
        ByteWriter out = new ByteWriter().writeByte(VERSION).writeString(topicId);
        out.writeSigned(changelogOffset).writeSigned(currentAtMillis);
        return out.writeSized(checkpoint == null ? new byte[0] : checkpoint.encode())
                .toArray();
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
