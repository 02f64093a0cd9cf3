package io.millrace.runtime.task;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.wire.RecordBlock;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A task's cursor on one partition. The host offers it records in order; the task takes them as rows, one at a time.
 * Both happen on the task's thread.
 */
public abstract class Input {
    private static final long BEHIND = Long.MIN_VALUE;

    final Origin.Partition partition;
    final boolean table;
    final ArrayDeque<Incoming> queue = new ArrayDeque<>();
    /** The next row, once {@link #peek} has found one. */
    final Row row;

    /** How many it has handed to the operators. */
    long rows;

    WriterSchemas.@Nullable Pending awaitedSchema;

    /** Whether all that it has goes before any row of an input that is not such. */
    boolean readFirst;

    private final EventClock clock;
    private boolean ready;
    private long nextOffset;
    private long endOffset = Long.MAX_VALUE;
    private long queuedBytes;
    private long completeUpToMillis = BEHIND;
    private long releasedBelow = Long.MAX_VALUE;
    private boolean awaitsRelease;

    Input(Origin.Partition partition, Traits traits, long offset, EventClock clock) {
        this.clock = clock;
        this.partition = partition;
        this.table = traits.table();
        this.row = new Row(traits.schema().size());
        this.nextOffset = offset;
    }

    public String topic() {
        return partition.topic();
    }

    public int partition() {
        return partition.partition();
    }

    public EventClock clock() {
        return clock;
    }

    /** The first offset that has not been offered or passed over. */
    public long nextOffset() {
        return nextOffset;
    }

    /** Makes the input finite: it takes nothing from this offset on. */
    public void endAt(long offset) {
        endOffset = offset;
    }

    public boolean isExhausted() {
        return nextOffset >= endOffset;
    }

    public long queuedBytes() {
        return queuedBytes;
    }

    /** Ignores the records that it has had already. */
    public void offer(RecordBlock block) {
        int first = block.firstFrom(nextOffset);
        int end = block.firstFrom(endOffset);
        if (first < end) {
            queue.add(new Incoming(block, first, end));
            queuedBytes += block.footprintBytes();
            nextOffset = block.offset(end - 1) + 1;
        }
    }

    /** Says that no record is left below this offset. Markers, aborted records and compaction leave such gaps. */
    public void skipTo(long offset) {
        nextOffset = Math.max(nextOffset, Math.min(offset, endOffset));
    }

    /** Forgets the records that it has not processed, so that they must be offered again. */
    public void dropQueue() {
        nextOffset = position();
        queue.clear();
        queuedBytes = 0;
        awaitedSchema = null;
        ready = false;
        markBehind();
    }

    /** Says that the partition had nothing more, as far as was known at this wall time or later. */
    public void markCaughtUp(long asOfMillis) {
        completeUpToMillis = asOfMillis;
    }

    /** Says that the partition has more, or may have. */
    public void markBehind() {
        completeUpToMillis = BEHIND;
    }

    /** Only its rows below this offset may go on the word of another input's senders that they are caught up. */
    public void releaseBelow(long offset) {
        releasedBelow = offset;
        awaitsRelease = false;
    }

    /** Whether its next row waits for nothing but {@link #releaseBelow}. */
    public boolean awaitsRelease() {
        return awaitsRelease;
    }

    /** Returns whether the next row must wait. */
    final boolean askForRelease() {
        awaitsRelease = position() >= releasedBelow;
        return awaitsRelease;
    }

    /** The first offset that is not wholly processed. */
    public long position() {
        Incoming head = queue.peek();
        return head == null ? nextOffset : head.offset();
    }

    /** Whether its partition may have records that it has not been offered. */
    public final boolean isBehind() {
        return !isExhausted() && completeUpToMillis == BEHIND;
    }

    /** Whether everything there is has been processed, but for rows that wait to be released. */
    boolean isDrained() {
        return awaitsRelease || (queue.isEmpty() && !isBehind());
    }

    /** For two inputs with rows: the older goes first, and of equally old ones a table's. */
    final boolean goesBefore(Input other) {
        if (readFirst != other.readFirst) {
            return readFirst;
        }
        return row.timeMillis() < other.row.timeMillis()
                || (row.timeMillis() == other.row.timeMillis() && table && !other.table);
    }

    /** For an input without a row: whether one may be on its way that should go before the other input's. */
    boolean mayPrecede(Input other) {
        // What is known of this partition must be newer than the competing record, if that is only just written.
        return awaitedSchema != null
                || (!isExhausted() && completeUpToMillis < other.queue.element().timestampMillis());
    }

    /** For an input with a row: whether that must go first however new it is, since older ones may lie behind it. */
    boolean mustOvertake(Input other) {
        return false;
    }

    /** The time that the next row's source partition had reached with it, as far as is known. */
    long reachedMillis() {
        return row.timeMillis();
    }

    /** Whether there is a next row. */
    final boolean peek() {
        while (!ready && !queue.isEmpty()) {
            try {
                ready = decode(queue.element());
                awaitedSchema = null;
            } catch (WriterSchemas.Pending pending) {
                awaitedSchema = pending;
                return false;
            }
            if (!ready) {
                dequeue();
            }
        }
        return ready;
    }

    /** Between turns: whether a row is waiting for another input. */
    public final boolean hasRow() {
        return ready;
    }

    /** Hands the next row to the operators. */
    final void process() {
        ready = false;
        awaitsRelease = false;
        rows++;
        deliver(queue.element());
    }

    final void dequeue() {
        if (!queue.element().advance()) {
            queuedBytes -= queue.remove().block.footprintBytes();
        }
    }

    /** Puts the record's next row in {@link #row}, or returns false if it has none left. */
    abstract boolean decode(Incoming record);

    abstract void deliver(Incoming record);

    abstract Checkpoint.Position checkpoint();
}
