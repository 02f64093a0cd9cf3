package io.millrace.runtime.operator;

import io.millrace.runtime.wire.Header;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the row in hand came from. A task has one, which is set before each row and survives a repartition. */
public final class Origin {
    public record Partition(String topic, int partition) {}

    /** A record as it was read. Its buffers are never changed. */
    public record Original(
            Partition partition,
            long offset,
            long timestampMillis,
            @Nullable ByteBuffer key,
            @Nullable ByteBuffer value) {}

    private static final Partition NOWHERE = new Partition("", 0);

    public Partition partition = NOWHERE;
    public long offset;
    public List<Header> headers = List.of();
    /** How many records the row stands for: more than one after partial aggregation. */
    public long records = 1;
    /** After a repartition, the stream time of the row's source partition when the row was read. */
    public long streamTimeMillis = EventClock.UNSET;

    /** Has a repartition send the row to every partition. Each copy then has their number as its {@link #records}. */
    public boolean toEveryPartition;

    /** Whether the record had no key at all. Unlike the rest, this does not survive a repartition. */
    public boolean keyless;

    /** For a table's row: whether a repartitioned stream may yet bring older ones, although its next row is newer. */
    public boolean overtakesStream;

    private @Nullable Original kept;

    /** Only queries that write dead letters keep them. */
    public void keep(Original original) {
        kept = original;
    }

    /** The record that the row in hand comes of, if that is one record and it was kept. */
    public @Nullable Original original() {
        return kept != null
                        && records == 1
                        && kept.offset() == offset
                        && kept.partition().equals(partition)
                ? kept
                : null;
    }

    /** Stores the references only if they differ, which is rare and spares a write barrier for each row. */
    @SuppressWarnings("ReferenceEquality")
    public void setSource(Partition partition, List<Header> headers) {
        if (this.partition != partition) {
            this.partition = partition;
        }
        if (this.headers != headers) {
            this.headers = headers;
        }
    }

    /** For rows that come out later than the records they are made of, and must not pass for the last one read. */
    void clear() {
        setSource(NOWHERE, List.of());
        offset = 0;
        records = 1;
        streamTimeMillis = EventClock.UNSET;
        keyless = false;
    }

    public void copy(Origin other) {
        setSource(other.partition, other.headers);
        offset = other.offset;
        records = other.records;
        streamTimeMillis = other.streamTimeMillis;
        keyless = other.keyless;
        if (other.kept != null) {
            kept = other.kept;
        }
    }
}
