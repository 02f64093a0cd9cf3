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
    /** The partition count to check placement against; 1 when nothing relies on it. */
    private final int verifiedPartitions;

    /** Spells a key as senders and lookups do. Null if nothing is checked, or the key's own bytes are that spelling. */
    private final @Nullable PayloadWriter keyWriter;

    private final ByteWriter spelling = new ByteWriter();
    private final TaskContext context;
    final Operator operator;
    private final TaskContext.Skips unreadable;
    private final TaskContext.Skips untimed;

    /** {@code routed} says that Millrace itself sends rows or lookups to this partition by their key. */
    ScanInput(
            Scan scan,
            int partition,
            long offset,
            int partitions,
            boolean routed,
            Strictness strictness,
            TaskContext context,
            Operator operator) {
        super(new Origin.Partition(scan.topic(), partition), scan.traits(), offset, context.clock());
        this.decoder = new RecordDecoder(scan);
        this.eventTime = scan.time() == null ? null : new EventTime(scan.time(), scan.traits());
        this.verifiedPartitions = scan.verifiesHash() ? partitions : 1;
        Partitioning placement = scan.traits().partitioning();
        this.keyWriter = verifiedPartitions == 1
                        || !routed
                        || scan.layout().keyFormat().name().equals("KAFKA")
                ? null
                : KeyPlacement.keyWriter(scan.traits(), placement);
        this.context = context;
        this.operator = operator;
        this.unreadable = strictness.unreadable() ? fatal(Setting.FAIL_ON_UNREADABLE) : context.skips();
        this.untimed = strictness.untimed() ? fatal(Setting.FAIL_ON_UNTIMED) : context.skips();
    }

    private TaskContext.Skips fatal(Setting setting) {
        return (reason, detail) -> {
            throw new TaskFailure("%s is on, and the record at topic %s, partition %d, offset %d is unusable: %s"
                    .formatted(setting.key(), topic(), partition(), context.origin().offset, detail.get()));
        };
    }

    @Override
    boolean decode(Incoming record) {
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
            unreadable.unreadable(
                    new ProcessingLog.Payload(inKey, inKey ? key : record.value()),
                    () -> String.valueOf(e.getMessage()));
            return false;
        }
        if (key != null && verifiedPartitions > 1) {
            verifyPlacement(key, record.offset());
        }
        long time = timeOf(record);
        row.stamp(time, record.value() == null);
        decoder.readTime(row);
        return time >= 0;
    }

    private long timeOf(Incoming record) {
        // A delete has no value to take a time from, and must not be lost for that.
        if (eventTime != null && !(table && record.value() == null && eventTime.isNull(row))) {
            return eventTime.of(row, context.skips(), untimed);
        }
        if (record.timestampMillis() < 0) {
            untimed.skipped(SkipReason.BAD_TIMESTAMP, () -> "it has no timestamp");
        }
        return record.timestampMillis();
    }

    private void verifyPlacement(ByteBuffer key, long offset) {
        int expected = keyWriter == null
                ? Bytes.murmur2Partition(
                        key.array(), key.arrayOffset() + key.position(), decoder.hashedLength(key), verifiedPartitions)
                : KeyPlacement.partitionOf(row, keyWriter, spelling, verifiedPartitions);
        if (expected != partition()) {
            throw new TaskFailure(("the key at topic %s, partition %d, offset %d belongs in partition %d by Kafka's"
                            + " default murmur2 partitioner and Millrace's spelling of the key, so the join would miss"
                            + " its matches. Write the topic that way, or join a copy made by CREATE ... AS SELECT")
                    .formatted(topic(), partition(), offset, expected));
        }
    }

    @Override
    void deliver(Incoming record) {
        setOrigin(record);
        operator.accept(row, null);
        dequeue();
    }

    private void setOrigin(Incoming record) {
        Origin origin = context.origin();
        origin.offset = record.offset();
        origin.records = 1;
        origin.keyless = record.key() == null;
        origin.streamTimeMillis = EventClock.UNSET;
        origin.setSource(partition, record.headers());
    }
}
