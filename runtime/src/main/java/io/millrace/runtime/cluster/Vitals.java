package io.millrace.runtime.cluster;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a task says about itself in each checkpoint, so that any node can show it. No result depends on it.
 *
 * @param commits over the task's life, as are the failures
 * @param stateBytes an estimate of what its state took on its owner's disk
 * @param restoreLag how many changelog offsets are left to replay, while it is restoring
 * @param lastFailure stays after the task has recovered
 * @param lastSkip where a record that it has lately left out came from, and why
 * @param operatorRows how many rows each node of its stage's plan has passed on, root first
 */
public record Vitals(
        long commits,
        long stateBytes,
        long restoreLag,
        long failures,
        @Nullable Failure lastFailure,
        @Nullable Failure lastSkip,
        List<Long> operatorRows) {
    public static final Vitals NONE = new Vitals(0, 0, 0, 0, null, null, List.of());

    /** Why a task failed, in the user's terms. */
    public record Failure(long atMillis, String message) {
        private static final int MAX_CHARS = 4_000;

        public Failure {
            message = message.substring(0, Math.min(message.length(), MAX_CHARS));
        }
    }

    /** Why a task in this status is not running, if it has failed. */
    public @Nullable String errorIn(TaskReport.Status status) {
        return status == TaskReport.Status.FAILED && lastFailure != null ? lastFailure.message : null;
    }

    public ByteWriter write(ByteWriter out) {
        out.writeUnsigned(commits)
                .writeUnsigned(stateBytes)
                .writeUnsigned(restoreLag)
                .writeUnsigned(failures);
        write(lastFailure, out);
        write(lastSkip, out);
        out.writeUnsigned(operatorRows.size());
        operatorRows.forEach(out::writeUnsigned);
        return out;
    }

    private static void write(@Nullable Failure failure, ByteWriter out) {
        out.writeByte(failure == null ? 0 : 1);
        if (failure != null) {
            out.writeSigned(failure.atMillis).writeString(failure.message);
        }
    }

    private static @Nullable Failure readFailure(ByteReader in) {
        return in.readByte() == 0 ? null : new Failure(in.readSigned(), in.readString());
    }

    public static Vitals read(ByteReader in) {
        return new Vitals(
                in.readUnsigned(),
                in.readUnsigned(),
                in.readUnsigned(),
                in.readUnsigned(),
                readFailure(in),
                readFailure(in),
                IntStream.range(0, in.readCount())
                        .mapToObj(node -> in.readUnsigned())
                        .toList());
    }
}
