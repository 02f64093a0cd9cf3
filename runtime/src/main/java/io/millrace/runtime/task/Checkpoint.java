package io.millrace.runtime.task;

import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.cluster.TaskReport;
import io.millrace.runtime.cluster.Vitals;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All of a task that is not in its store. It commits with the task's output, and is stored with its state.
 *
 * @param version that of the {@link Deployment} that wrote it
 * @param clockMillis of the rows that leave the task
 * @param changelogOffset of the last change written, or -1
 * @param inputs in the order of the stage's leaves
 * @param outputOffsets of the last record written to each output partition that has had one
 * @param hasBacklog whether some effects of the input before those offsets are still to come
 */
public record Checkpoint(
        TaskReport.Status status,
        int version,
        long clockMillis,
        long changelogOffset,
        List<Position> inputs,
        Map<Integer, Long> outputOffsets,
        Counts counts,
        Vitals vitals,
        boolean hasBacklog) {
    private static final int VERSION = 1;

    /** The next record to process, how many of its rows are done, the input's clock, and what each sender has said. */
    public static final class Position {
        private final long offset;
        final int rowsDone;
        private final long clockMillis;
        final List<Progress> senders;

        /** Of a scan: what its {@link PlacementCheck} has seen. */
        final long keyEvidence;

        /** The time that its clock would show if it were not held back. */
        private final long newestMillis;

        /** How far back from the offset rows may still wait for a future. */
        private long unsettled;

        Position(long offset, int rowsDone, long clockMillis, List<Progress> senders) {
            this(offset, rowsDone, clockMillis, senders, 0, EventClock.UNSET);
        }

        Position(
                long offset,
                int rowsDone,
                long clockMillis,
                List<Progress> senders,
                long keyEvidence,
                long newestMillis) {
            this.keyEvidence = keyEvidence;
            this.newestMillis = newestMillis;
            this.clockMillis = clockMillis;
            this.offset = offset;
            this.rowsDone = rowsDone;
            this.senders = senders;
        }

        long newestMillis() {
            return newestMillis;
        }

        public long offset() {
            return offset;
        }

        /** No row below this offset still waits in the task. */
        public long settledOffset() {
            return offset - unsettled;
        }

        Position settledBelow(long settledOffset) {
            Position copy = new Position(offset, rowsDone, clockMillis, senders, keyEvidence, newestMillis);
            copy.unsettled = offset - settledOffset;
            return copy;
        }

        public long clockMillis() {
            return clockMillis;
        }
    }

    /**
     * Totals over the task's life.
     *
     * @param recordsIn records of sources, and not rows from an earlier stage
     * @param tableChanges those of them that were applied to a table
     * @param filtered rows of a stream that a condition or an inner join left out
     */
    public record Counts(
            long recordsIn,
            long recordsOut,
            long tableChanges,
            long filtered,
            Map<SkipReason, Long> skipped,
            Map<SkipReason, Long> deadLetters) {}

    /** Of a task that has done nothing yet. */
    public static Checkpoint startingAt(List<Long> offsets) {
        List<Position> inputs = offsets.stream()
                .map(offset -> new Position(offset, 0, EventClock.UNSET, List.of()))
                .toList();
        return new Checkpoint(
                TaskReport.Status.STARTING,
                0,
                EventClock.UNSET,
                -1,
                inputs,
                Map.of(),
                new Counts(0, 0, 0, 0, Map.of(), Map.of()),
                Vitals.NONE,
                false);
    }

    /** Null unless it has failed. */
    public @Nullable String error() {
        return vitals.errorIn(status);
    }

    public Checkpoint withStatus(TaskReport.Status status, Vitals vitals) {
        return new Checkpoint(
                status, version, clockMillis, changelogOffset, inputs, outputOffsets, counts, vitals, hasBacklog);
    }

    /** The version never goes back. */
    public Checkpoint atLeast(int deployed) {
        int later = Math.max(version, deployed);
        return new Checkpoint(
                status, later, clockMillis, changelogOffset, inputs, outputOffsets, counts, vitals, hasBacklog);
    }

    /** Once the broker has said where an epoch's records went. */
    public Checkpoint withWritten(long changelogOffset, Map<Integer, Long> outputOffsets) {
        return new Checkpoint(
                status, version, clockMillis, changelogOffset, inputs, outputOffsets, counts, vitals, hasBacklog);
    }

    /** For filling in offsets that were left as {@link Deployment#OLDEST}. */
    public Checkpoint withOffsets(List<Long> offsets) {
        List<Position> moved = IntStream.range(0, inputs.size())
                .mapToObj(i -> new Position(
                                offsets.get(i),
                                inputs.get(i).rowsDone,
                                inputs.get(i).clockMillis,
                                inputs.get(i).senders,
                                inputs.get(i).keyEvidence,
                                inputs.get(i).newestMillis)
                        .settledBelow(offsets.get(i) - inputs.get(i).unsettled))
                .toList();
        return new Checkpoint(
                status, version, clockMillis, changelogOffset, moved, outputOffsets, counts, vitals, hasBacklog);
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter().writeByte(VERSION);
        out.writeByte(status.ordinal()).writeUnsigned(version);
        out.writeSigned(clockMillis).writeSigned(changelogOffset).writeUnsigned(inputs.size());
        for (Position input : inputs) {
            out.writeSigned(input.offset).writeUnsigned(input.rowsDone).writeSigned(input.clockMillis);
            out.writeUnsigned(input.senders.size());
            input.senders.forEach(
                    sender -> out.writeSigned(sender.clockMillis()).writeByte(sender.caughtUp() ? 1 : 0));
            out.writeSigned(input.keyEvidence).writeSigned(input.newestMillis).writeSigned(input.settledOffset());
        }
        out.writeUnsigned(outputOffsets.size());
        outputOffsets.forEach(
                (partition, offset) -> out.writeUnsigned(partition).writeUnsigned(offset));
        out.writeUnsigned(counts.recordsIn())
                .writeUnsigned(counts.recordsOut())
                .writeUnsigned(counts.tableChanges())
                .writeUnsigned(counts.filtered());
        for (Map<SkipReason, Long> byReason : List.of(counts.skipped(), counts.deadLetters())) {
            out.writeUnsigned(byReason.size());
            byReason.forEach((reason, count) -> out.writeByte(reason.ordinal()).writeUnsigned(count));
        }
        return vitals.write(out).writeByte(hasBacklog ? 1 : 0).toArray();
    }

    /** Throws {@link TaskFailure} for a version that this release does not know. */
    public static Checkpoint decode(byte[] bytes) {
        ByteReader in = new ByteReader().reset(bytes);
        int format = in.readByte();
        if (format != VERSION) {
            throw new TaskFailure(
                    "its checkpoint has format " + format + ", which needs a newer Millrace on this node");
        }
        TaskReport.Status status = TaskReport.Status.values()[in.readByte()];
        int version = in.readCount();
        long clockMillis = in.readSigned();
        long changelogOffset = in.readSigned();
        List<Position> inputs = in.readList(() -> new Position(
                        in.readSigned(),
                        in.readCount(),
                        in.readSigned(),
                        in.readList(() -> new Progress(in.readSigned(), in.readByte() != 0)),
                        in.readSigned(),
                        in.readSigned())
                .settledBelow(in.readSigned()));
        Map<Integer, Long> outputOffsets = new TreeMap<>();
        for (int left = in.readCount(); left > 0; left--) {
            outputOffsets.put(in.readCount(), in.readUnsigned());
        }
        Counts counts = new Counts(
                in.readUnsigned(),
                in.readUnsigned(),
                in.readUnsigned(),
                in.readUnsigned(),
                readSkipped(in),
                readSkipped(in));
        return new Checkpoint(
                status,
                version,
                clockMillis,
                changelogOffset,
                inputs,
                outputOffsets,
                counts,
                Vitals.read(in),
                in.readByte() != 0);
    }

    private static Map<SkipReason, Long> readSkipped(ByteReader in) {
        Map<SkipReason, Long> skipped = new EnumMap<>(SkipReason.class);
        for (int left = in.readCount(); left > 0; left--) {
            skipped.put(SkipReason.values()[in.readByte()], in.readUnsigned());
        }
        return skipped;
    }
}
