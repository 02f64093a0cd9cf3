package io.millrace.runtime.task;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.operator.Origin;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.wire.Header;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The value of a repartition record: many rows from one sender, in order. It has no key.
 *
 * <pre>
 * record  version:1  sender:4  progress:1 (none, behind, caught up)  clock:8  row*
 * row     flags:1  time  stream time - time  offset  [topic partition]  [records]  [headers]  [original]  columns  [columns]
 * </pre>
 *
 * Time and offset are varints of their difference from the previous row's. The bracketed parts are there if flagged;
 * the original is the timestamp, key and value of a record that may yet become a dead letter, and
 * the last is the replaced row. Progress takes effect after the rows.
 */
final class Envelope {
    private static final int VERSION = 1;
    private static final int PROGRESS_AT = 1 + Integer.BYTES;
    private static final int NO_PROGRESS = 0;
    private static final int BEHIND = 1;
    private static final int CAUGHT_UP = 2;

    private static final int TOMBSTONE = 1;
    private static final int NEW_PARTITION = 2;
    private static final int RECORDS = 4;
    private static final int HEADERS = 8;
    private static final int BEFORE = 16;
    private static final int ORIGINAL = 32;

    private Envelope() {}

    private static RowCodec codec(Traits traits) {
        return RowCodec.forValue(
                traits.types(), RowCodec.leading(traits.schema().size()));
    }

    /** Fills one record after another for one receiver. */
    static final class Writer {
        private final RowCodec codec;
        private final int sender;
        private ByteWriter out = new ByteWriter();
        private Origin.@Nullable Partition partition;
        private long timeMillis;
        private long offset;

        Writer(Traits traits, int sender) {
            this.codec = codec(traits);
            this.sender = sender;
        }

        /** 0 while it has no row. */
        int sizeBytes() {
            return out.length();
        }

        @SuppressWarnings("ReferenceEquality") // An equal copy is merely written again.
        void add(Row row, @Nullable Row before, Origin origin, long streamTimeMillis) {
            begin();
            Origin.Original original = origin.original();
            int flags = (original == null ? 0 : ORIGINAL)
                    | (row.isTombstone() ? TOMBSTONE : 0)
                    | (origin.partition != partition ? NEW_PARTITION : 0)
                    | (origin.records != 1 ? RECORDS : 0)
                    | (origin.headers.isEmpty() ? 0 : HEADERS)
                    | (before == null ? 0 : BEFORE);
            out.writeByte(flags).writeSigned(row.timeMillis() - timeMillis);
            out.writeSigned(streamTimeMillis - row.timeMillis()).writeSigned(origin.offset - offset);
            timeMillis = row.timeMillis();
            offset = origin.offset;
            if ((flags & NEW_PARTITION) != 0) {
                partition = origin.partition;
                out.writeString(partition.topic()).writeUnsigned(partition.partition());
            }
            if ((flags & RECORDS) != 0) {
                out.writeUnsigned(origin.records);
            }
            if ((flags & HEADERS) != 0) {
                writeHeaders(origin.headers);
            }
            if (original != null) {
                out.writeSigned(original.timestampMillis());
                writeOptional(Utils.toNullableArray(original.key()));
                writeOptional(Utils.toNullableArray(original.value()));
            }
            codec.write(row, out);
            if (before != null) {
                codec.write(before, out);
            }
        }

        private void writeHeaders(List<Header> headers) {
            out.writeUnsigned(headers.size());
            for (Header header : headers) {
                out.writeString(header.name());
                writeOptional(header.value());
            }
        }

        private void writeOptional(byte @Nullable [] bytes) {
            out.writeByte(bytes == null ? 0 : 1);
            if (bytes != null) {
                out.writeSized(bytes);
            }
        }

        /** The record, which is the caller's to keep. */
        ByteWriter finish(@Nullable Progress progress) {
            begin();
            ByteWriter record = out;
            if (progress != null) {
                record.array()[PROGRESS_AT] = (byte) (progress.caughtUp() ? CAUGHT_UP : BEHIND);
                Bytes.setLong(record.array(), PROGRESS_AT + 1, progress.clockMillis());
            }
            out = new ByteWriter();
            // At the end of an epoch it stays small, since the query may now be quiet for long.
            out.reserve(progress == null ? record.length() + record.length() / 8 : 0);
            return record;
        }

        private void begin() {
            if (out.length() == 0) {
                out.writeByte(VERSION).writeInt(sender).writeByte(NO_PROGRESS).writeLong(0);
                partition = null;
                timeMillis = 0;
                offset = 0;
            }
        }
    }

    static final class Reader {
        private final RowCodec codec;
        private final ByteReader in = new ByteReader();
        private final Row before;
        private final Origin origin = new Origin();
        private int flags;
        private long timeMillis;
        private int sender;
        private @Nullable Progress progress;

        Reader(Traits traits) {
            this.codec = codec(traits);
            this.before = new Row(traits.schema().size());
        }

        void open(ByteBuffer record) {
            int version = in.reset(record.array(), record.arrayOffset() + record.position(), record.remaining())
                    .readByte();
            if (version != VERSION) {
                throw new TaskFailure(
                        "a repartition record has format " + version + ", which needs a newer Millrace on this node");
            }
            sender = in.readInt();
            int state = in.readByte();
            long clockMillis = in.readLong();
            progress = state == NO_PROGRESS ? null : new Progress(clockMillis, state == CAUGHT_UP);
            timeMillis = 0;
            origin.offset = 0;
        }

        int sender() {
            return sender;
        }

        @Nullable
        Progress progress() {
            return progress;
        }

        boolean hasRow() {
            return in.remaining() > 0;
        }

        void read(Row row) {
            flags = in.readByte();
            timeMillis += in.readSigned();
            origin.streamTimeMillis = timeMillis + in.readSigned();
            origin.offset += in.readSigned();
            Origin.Partition partition = (flags & NEW_PARTITION) == 0
                    ? origin.partition
                    : new Origin.Partition(in.readString(), in.readCount());
            origin.records = (flags & RECORDS) == 0 ? 1 : in.readUnsigned();
            origin.setSource(partition, (flags & HEADERS) == 0 ? List.of() : in.readList(() -> Header.read(in)));
            if ((flags & ORIGINAL) != 0) {
                origin.keep(new Origin.Original(partition, origin.offset, in.readSigned(), readBuffer(), readBuffer()));
            }
            codec.read(in, row);
            row.stamp(timeMillis, (flags & TOMBSTONE) != 0);
            if ((flags & BEFORE) != 0) {
                codec.read(in, before);
                before.stamp(timeMillis, false);
            }
        }

        private @Nullable ByteBuffer readBuffer() {
            return in.readByte() == 0 ? null : ByteBuffer.wrap(in.readSized());
        }

        /** Of the row last read. */
        Origin origin() {
            return origin;
        }

        /** Of the row last read. */
        @Nullable
        Row before() {
            return (flags & BEFORE) == 0 ? null : before;
        }
    }
}
