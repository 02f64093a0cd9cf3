package io.millrace.runtime.operator;

import io.millrace.planner.plan.Traits;
import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.Store;
import io.millrace.runtime.wire.Header;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A stream's rows that wait in order for an operator. They are in memory, and those that outlast an epoch also in the
 * store. The operator keeps them few, by saying that it {@linkplain Backlog#isFull is full}.
 *
 * <pre>store id | 00 | number  ->  time | tombstone | keyless | clock | its {@link Origin} | the row</pre>
 */
final class QueuedRows implements Iterable<QueuedRows.Held> {
    /** {@code clockMillis} is the input's clock when the row came. */
    record Held(long number, Row row, Origin origin, long clockMillis) {}

    private final Store store;
    private final int storeId;
    private final int width;
    private final RowCodec codec;
    private final Deque<Held> rows = new ArrayDeque<>();
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private long nextNumber;
    private long firstUnstored;

    /** The rows have {@code width} columns, of which those after the stream's own are not stored. */
    QueuedRows(Store store, int storeId, Traits stream, int width) {
        this.store = store;
        this.storeId = storeId;
        this.width = width;
        this.codec = RowCodec.forValue(
                stream.types(), RowCodec.leading(stream.schema().size()));
        store.scan(KeyRange.prefixedBy(prefix()), (stored, bytes) -> rows.add(read(stored, bytes)));
        this.nextNumber = rows.isEmpty() ? 0 : rows.getLast().number() + 1;
        this.firstUnstored = nextNumber;
    }

    void add(Row row, Origin origin, long streamTimeMillis, long clockMillis) {
        Row kept = new Row(width);
        kept.copy(0, row, 0, Math.min(width, row.width()));
        kept.stamp(row.timeMillis(), row.isTombstone());
        Origin from = new Origin();
        from.copy(origin);
        from.streamTimeMillis = streamTimeMillis;
        rows.add(new Held(nextNumber++, kept, from, clockMillis));
    }

    int size() {
        return rows.size();
    }

    long nextNumber() {
        return nextNumber;
    }

    Held first() {
        return rows.getFirst();
    }

    Held removeFirst() {
        Held first = rows.removeFirst();
        if (first.number() < firstUnstored) {
            store.delete(RowCodec.writeLong(first.number(), prefix()));
        }
        return first;
    }

    @Override
    public Iterator<Held> iterator() {
        return rows.iterator();
    }

    void flush() {
        for (Held held : rows) {
            if (held.number() >= firstUnstored) {
                store.put(RowCodec.writeLong(held.number(), prefix()), write(held));
            }
        }
        firstUnstored = nextNumber;
    }

    private ByteWriter prefix() {
        return key.clear().writeByte(storeId).writeByte(0);
    }

    private byte[] write(Held held) {
        Origin origin = held.origin();
        value.clear().writeSigned(held.row().timeMillis()).writeByte(held.row().isTombstone() ? 1 : 0);
        value.writeByte(origin.keyless ? 1 : 0).writeSigned(held.clockMillis()).writeSigned(origin.streamTimeMillis);
        value.writeString(origin.partition.topic())
                .writeSigned(origin.partition.partition())
                .writeSigned(origin.offset);
        value.writeUnsigned(origin.headers.size());
        for (Header header : origin.headers) {
            value.writeString(header.name());
            writeOptional(header.value() == null ? null : ByteBuffer.wrap(header.value()));
        }
        Origin.Original original = origin.original();
        value.writeByte(original == null ? 0 : 1);
        if (original != null) {
            value.writeSigned(original.timestampMillis());
            writeOptional(original.key());
            writeOptional(original.value());
        }
        return codec.write(held.row(), value).toArray();
    }

    private void writeOptional(@Nullable ByteBuffer bytes) {
        value.writeByte(bytes == null ? 0 : 1);
        if (bytes != null) {
            value.writeUnsigned(bytes.remaining()).write(bytes.duplicate());
        }
    }

    private static @Nullable ByteBuffer readOptional(ByteReader in) {
        return in.readByte() == 0 ? null : ByteBuffer.wrap(in.readSized());
    }

    private Held read(byte[] stored, byte[] bytes) {
        ByteReader in = new ByteReader().reset(bytes);
        Row row = new Row(width);
        row.stamp(in.readSigned(), in.readByte() != 0);
        Origin origin = new Origin();
        origin.keyless = in.readByte() != 0;
        long clockMillis = in.readSigned();
        origin.streamTimeMillis = in.readSigned();
        origin.partition = new Origin.Partition(in.readString(), (int) in.readSigned());
        origin.offset = in.readSigned();
        origin.headers = in.readList(() -> Header.read(in));
        if (in.readByte() != 0) {
            origin.keep(new Origin.Original(
                    origin.partition, origin.offset, in.readSigned(), readOptional(in), readOptional(in)));
        }
        codec.read(in, row);
        return new Held(RowCodec.readLong(in.reset(stored, 2, stored.length - 2)), row, origin, clockMillis);
    }
}
