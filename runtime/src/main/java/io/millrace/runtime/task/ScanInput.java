package io.millrace.runtime.task;

import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Strictness;
import io.millrace.planner.settings.Setting;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.cluster.SkipReason;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.operator.EventClock;
import io.millrace.runtime.operator.Operator;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.operator.TaskContext;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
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
    private final TaskContext.Skips untimed;

    /** Since the task was built, whatever became of them. */
    long recordsDone;

    long tableChanges;

    WriterSchemas schemas = WriterSchemas.NONE;

    ScanInput(
            Scan scan,
            int partition,
            Checkpoint.Position from,
            @Nullable PlacementCheck placement,
            Strictness strictness,
            TaskContext context,
            Operator operator) {
        super(new Origin.Partition(scan.topic(), partition), scan.traits(), from.offset(), context.clock());
        this.scan = scan;
        this.decoder = new RecordDecoder(scan, citation -> schemas.get(citation));
        this.eventTime = scan.time() == null ? null : new EventTime(scan.time(), scan.traits());
        this.placement = placement;
        this.keepsOriginals = strictness.of(scan.topic()).hasDeadLetters();
        this.context = context;
        this.operator = operator;
        this.untimed = strictness.stopsUntimed() ? this::stopUntimed : context.skips();
    }

    private void stopUntimed(SkipReason reason, Supplier<String> detail) {
        throw new TaskFailure("%s is on, and the record at topic %s, partition %d, offset %d is unusable: %s"
                .formatted(Setting.FAIL_ON_UNTIMED.key(), topic(), partition(), context.origin().offset, detail.get()));
    }

    @Override
    boolean decode(Incoming record) {
        boolean usable = read(record);
        recordsDone += usable ? 0 : 1;
        return usable;
    }

    private boolean read(Incoming record) {
        setOrigin(record);
        if (table && !record.hasKey()) {
            context.skips().skipped(SkipReason.NULL_KEY, () -> "a table's record must have a key");
            return false;
        }
        try {
            decoder.read(record, partition(), row);
        } catch (FormatException e) {
            boolean inKey = decoder.failedInKey();
            context.skips()
                    .unreadable(
                            new ProcessingLog.Payload(inKey, inKey ? record.key() : record.value()),
                            () -> String.valueOf(e.getMessage()));
            return false;
        }
        if (record.hasKey()
                && placement != null
                && !placement.fits(row, record, decoder.hashedLength(record), partition())) {
            throw misplaced(record.offset());
        }
        long time = timeOf(record);
        row.stamp(time, row.isTombstone());
        decoder.readTime(row);
        return time >= 0;
    }

    private long timeOf(Incoming record) {
        // A delete has no value to take a time from, and must not be lost for that.
        if (eventTime != null && !(table && row.isTombstone() && eventTime.isNull(row))) {
            return eventTime.of(row, context.skips(), untimed);
        }
        if (record.timestampMillis() < 0) {
            untimed.skipped(SkipReason.BAD_TIMESTAMP, () -> "it has no timestamp");
        }
        return record.timestampMillis();
    }

    private TaskFailure misplaced(long offset) {
        String cause = scan.verifiesHash()
                ? "is not where " + scan.traits().partitioning().hash().name().toLowerCase(Locale.ROOT)
                        + " and Millrace's spelling of the key would put it"
                : "shows that some producers place keys by murmur2 and others by crc32";
        return new TaskFailure(
                ("the key at topic %s, partition %d, offset %d %s, so rows with equal keys might not meet."
                                + " Declare %s WITH (PARTITIONER='unknown') and create the query again; it will then bring them together itself")
                        .formatted(topic(), partition(), offset, cause, scan.source()));
    }

    @Override
    void deliver(Incoming record) {
        setOrigin(record);
        operator.accept(row, null);
        recordsDone++;
        tableChanges += table ? 1 : 0;
        dequeue();
    }

    @Override
    Checkpoint.Position checkpoint() {
        return new Checkpoint.Position(
                position(),
                0,
                clock().nowMillis(),
                List.of(),
                placement == null ? 0 : placement.evidence(),
                clock().newestMillis());
    }

    private void setOrigin(Incoming record) {
        Origin origin = context.origin();
        origin.offset = record.offset();
        origin.records = 1;
        origin.keyless = !record.hasKey();
        origin.streamTimeMillis = EventClock.UNSET;
        origin.setSource(partition, record.headers());
        if (keepsOriginals) {
            origin.keep(new Origin.Original(
                    partition, record.offset(), record.timestampMillis(), record.key(), record.value()));
        }
    }
}
