package io.millrace.runtime.task;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Traits;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import java.util.List;
import java.util.zip.CRC32;

/** Finds the partition of a row under a {@link Partitioning}, for senders and readers alike. */
public final class KeyPlacement {
    private KeyPlacement() {}

    /** Writes the bytes that are hashed. */
    public static PayloadWriter keyWriter(Traits traits, Partitioning partitioning) {
        FormatSpec format = partitioning.keyFormat();
        if (format == null) {
            RowCodec codec = RowCodec.forKey(traits.types(), partitioning.columns());
            return (row, out) -> codec.write(row, out).length() > 0;
        }
        List<Column> columns =
                partitioning.columns().stream().map(traits.schema()::get).toList();
        return Formats.writer(
                format,
                columns,
                partitioning.columns().stream().mapToInt(Integer::intValue).toArray());
    }

    /** The hash must be known. A null key counts as empty. */
    public static int partitionOf(
            Row row, PayloadWriter keyWriter, ByteWriter scratch, Partitioning.Hash hash, int partitions) {
        keyWriter.write(row, scratch.clear());
        return partitionOf(hash, scratch.array(), 0, scratch.length(), partitions);
    }

    /** By murmur2, unless the hash is CRC32. */
    public static int partitionOf(Partitioning.Hash hash, byte[] key, int from, int length, int partitions) {
        if (hash != Partitioning.Hash.CRC32) {
            return Bytes.murmur2Partition(key, from, length, partitions);
        }
        CRC32 checksum = new CRC32();
        checksum.update(key, from, length);
        return (int) (checksum.getValue() % partitions);
    }
}
