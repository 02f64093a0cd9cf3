package io.millrace.runtime.task;

import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.settings.Setting;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.TaskContext;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One partition of a stream's or a table's own topic: a row for each record that is usable. */
final class ScanInput extends Input {
    private final RecordDecoder decoder;
    private final @Nullable EventTime eventTime;
    /** Null when nothing relies on where its keys lie. */
private final @Nullable PlacementCheck placement;

private final Scan scan;
private final boolean keepsOriginals;
private final TaskContext context;
final Operator operator;
private long newestMillis;

/** Since the task was built, whatever became of them. */
long recordsDone;

/** {@code partitions} is the count to check placement against, or 1 if the task reads them all. */
ScanInput(Scan scan, int partition, Checkpoint.Position from, int partitions, Strictness strictness, TaskContext context, Operator operator) {
super(new Origin.Partition(scan.topic(), partition), scan.traits(), from.offset(), context.clock());
this.scan = scan;
this.decoder = new RecordDecoder(scan);
this.eventTime = scan.time() == null ? null : new EventTime(scan.time(), scan.traits());
this.placement = scan.verifiesHash() && partitions > 1
? new PlacementCheck(scan, partitions, scan.traits().partitioning().hash() != Partitioning.Hash.UNKNOWN, from.ruledOut) : null;
this.keepsOriginals = strictness.of(scan.topic()).hasDeadLetters();
this.context = context;
this.operator = operator;
this.newestMillis = from.newestMillis();
}

    @Override
    boolean decode(Incoming record) {
boolean usable = read(LagHeader.remove(record));
recordsDone += usable ? 0 : 1;
return usable;
}

private boolean read(Incoming record) {
        setOrigin(record);
        ByteBuffer key = record.key();
        if (table && key == null) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "a table's record must have a key");
            return false;
        }
        try {
            decoder.read(record, partition(), row);
        } catch (FormatException e) {
            boolean inKey = decoder.failedInKey();
            context.skips().unreadable(
                    new ProcessingLog.Payload(inKey, inKey ? key : record.value()),
                    () -> String.valueOf(e.getMessage()));
            return false;
        }
        if (key != null && placement != null && !placement.fits(row, key, decoder.hashedLength(key), partition())) {
throw misplaced(record.offset());
}
        long time = timeOf(record);
        row.stamp(time, record.value() == null);
        decoder.readTime(row);
        return time >= 0;
    }

    private long timeOf(Incoming record) {
        // A delete has no value to take a time from, and must not be lost for that.
        if (eventTime != null && !(table && record.value() == null && eventTime.isNull(row))) {
            return eventTime.of(row, context.skips());
        }
        if (record.timestampMillis() < 0) {
            context.skips().skipped(SkipReason.BAD_TIMESTAMP, () -> "it has no timestamp");
        }
        return record.timestampMillis();
    }

    private TaskFailure misplaced(long offset) {
Partitioning.Hash hash = scan.traits().partitioning().hash();
return new TaskFailure(("the key at topic %s, partition %d, offset %d is not where %s would put it, so rows with equal keys might not meet."
+ " Create the query again, and Millrace will look at the topic anew. If its producers do not all place keys alike, first declare %s WITH (PARTITIONER='unknown')")
.formatted(topic(), partition(), offset, hash == Partitioning.Hash.UNKNOWN ? "the hash of the earlier keys" : hash.name().toLowerCase(Locale.ROOT), scan.source()));
}

    @Override
    void deliver(Incoming record) {
        setOrigin(LagHeader.remove(record));
if (scan.survey().interleaved()) {
newestMillis = Math.max(newestMillis, row.timeMillis());
context.origin().streamTimeMillis = row.timeMillis() + (eventTime == null ? LagHeader.read(record.headers()) : 0);
}
operator.accept(row, null);
recordsDone++;
dequeue();
}

@Override public long newestMillis() { return newestMillis; }

@Override Checkpoint.Position checkpoint() {
return new Checkpoint.Position(position(), 0, clock().nowMillis(), List.of(), placement == null ? 0 : placement.ruledOut(), newestMillis);
}

    private void setOrigin(Incoming record) {
        Origin origin = context.origin();
        origin.offset = record.offset();
        origin.records = 1;
        origin.keyless = record.key() == null;
        origin.streamTimeMillis = EventClock.UNSET;
        origin.setSource(partition, record.headers());
if (keepsOriginals) {
origin.keep(new Origin.Original(partition, record.offset(), record.timestampMillis(), record.key(), record.value()));
}
    }
}
