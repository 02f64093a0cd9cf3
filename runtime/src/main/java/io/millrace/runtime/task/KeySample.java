package io.millrace.runtime.task;

import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Scan;
import io.millrace.runtime.format.FormatException;
import io.millrace.runtime.format.WriterSchemas;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.wire.RecordBlock;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Some keys of a topic, and the hash that they point to. */
public final class KeySample {
    private final RecordDecoder decoder;
    private final PlacementCheck check;
    private final Row row;

    /** The scan must read the whole key. */
    public KeySample(Scan scan) {
        this.decoder = new RecordDecoder(scan, WriterSchemas.NONE);
        this.check = PlacementCheck.exact(scan, true);
        this.row = new Row(scan.traits().schema().size());
    }

    public void add(int partition, @Nullable ByteBuffer key) {
        if (key == null) {
            return;
        }
        Incoming record = new Incoming(RecordBlock.of(0, 0, Utils.toNullableArray(key), null, List.of()), 0, 1);
        try {
            decoder.read(record, partition, row);
            check.fits(row, record, decoder.hashedLength(record), partition);
        } catch (FormatException unreadable) {
            // No query will use this record, so it may lie anywhere.
        }
    }

    /** Empty while every hash fits. */
    public Optional<Partitioning.Hash> hash() {
        return check.finding();
    }
}
