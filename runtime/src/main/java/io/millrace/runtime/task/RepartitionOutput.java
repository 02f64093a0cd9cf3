package io.millrace.runtime.task;

import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Repartition;
import io.millrace.planner.plan.Traits;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends rows to the next stage, packed many to a record, and tells every receiver how far this task has come.
 *
 * <p>Progress is announced only at the end of an epoch, when no operator holds a row any more. So a clock never
 * overtakes the rows that it vouches for.
 */
final class RepartitionOutput extends Output {
    private static final int TARGET_RECORD_BYTES = 64 << 10;
    /** Receivers that get no rows learn of a moving clock this often. */
    private static final long BROADCAST_INTERVAL_MILLIS = 500;

    private final PayloadWriter keyWriter;
    private final Partitioning.Hash hash;
    private final boolean timed;
    private final TaskContext context;
    private final Envelope.Writer[] envelopes;
    private final ByteWriter key = new ByteWriter();
    private final Row undo;
    private @Nullable Progress broadcast;
    private long broadcastMillis;

    /** {@code timed} says whether a later stage goes by event time. If none does, a moving clock is no news. */
    RepartitionOutput(Repartition node, String topic, int partitions, int sender, boolean timed, TaskContext context) {
        super(topic, partitions);
        Traits traits = node.traits();
        this.keyWriter = KeyPlacement.keyWriter(traits, node.partitioning());
        this.hash = node.partitioning().hash();
        this.timed = timed;
        this.context = context;
        this.envelopes = new Envelope.Writer[partitions];
        Arrays.setAll(envelopes, unused -> new Envelope.Writer(traits, sender));
        this.undo = new Row(traits.schema().size());
    }

    @Override
    public void accept(Row row, @Nullable Row before) {
        rows++;
        long streamTime = context.clock().observe(row);
        if (context.origin().toEveryPartition) {
            context.origin().records = partitions;
            for (int each = 0; each < partitions; each++) {
                send(each, row, null, streamTime);
            }
            return;
        }
        int partition = partitionOf(row);
        int former = before == null ? partition : partitionOf(before);
        if (former == partition) {
            send(partition, row, before, streamTime);
            return;
        }
        undo.stamp(row.timeMillis(), true);
        send(former, undo, before, streamTime);
        if (!row.isTombstone()) {
            send(partition, row, null, streamTime);
        }
    }

    private int partitionOf(Row row) {
        return KeyPlacement.partitionOf(row, keyWriter, key, hash, partitions);
    }

    private void send(int partition, Row row, @Nullable Row before, long streamTimeMillis) {
        envelopes[partition].add(row, before, context.origin(), streamTimeMillis);
        if (envelopes[partition].sizeBytes() >= TARGET_RECORD_BYTES) {
            finish(partition, null);
        }
    }

    private void finish(int partition, @Nullable Progress progress) {
        add(partition, Outgoing.WALL_TIME, null, envelopes[partition].finish(progress), List.of());
    }

    @Override
    public long heldBytes() {
        long bytes = super.heldBytes();
        for (Envelope.Writer envelope : envelopes) {
            bytes += envelope.sizeBytes();
        }
        return bytes;
    }

    @Override
    boolean hasNews(Progress progress, long wallMillis) {
        return broadcast == null
                || broadcast.caughtUp() != progress.caughtUp()
                || (timed
                        && broadcast.clockMillis() != progress.clockMillis()
                        && Math.abs(wallMillis - broadcastMillis) >= BROADCAST_INTERVAL_MILLIS);
    }

    @Override
    Outbox endEpoch(Progress progress, long wallMillis) {
        boolean news = hasNews(progress, wallMillis);
        if (news) {
            broadcast = progress;
            broadcastMillis = wallMillis;
        }
        for (int partition = 0; partition < partitions; partition++) {
            if (news || envelopes[partition].sizeBytes() > 0) {
                finish(partition, progress);
            }
        }
        return super.endEpoch(progress, wallMillis);
    }
}
