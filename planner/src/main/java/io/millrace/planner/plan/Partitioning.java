package io.millrace.planner.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How rows are spread over partitions: rows that agree in {@code columns} share one. No columns means no promise.
 *
 * @param keyFormat the encoding of those columns that is hashed; null for Millrace's own key encoding
 */
public record Partitioning(
        int partitions, List<Integer> columns, @Nullable FormatSpec keyFormat, Hash hash) {
    public enum Hash {
        /** As Kafka's Java producer places keys. */
        MURMUR2,
        /** As librdkafka places keys, and with it the usual clients for Python, Go and .NET. */
        CRC32,
        /** Some other producer chose. Equal keys stay together, but a key's partition cannot be computed. */
        UNKNOWN
    }

    public static Partitioning arbitrary(int partitions) {
        return new Partitioning(partitions, List.of(), null, Hash.UNKNOWN);
    }

    /** Whether rows that agree in all these columns share a partition. */
    public boolean isBy(List<Integer> key) {
        return !columns.isEmpty() && key.containsAll(columns);
    }

    /** The same placement for rows that have in the columns {@code to} what these have in {@code from}. */
    public Partitioning translated(List<Integer> from, List<Integer> to) {
        return withColumns(
                columns.stream().map(column -> to.get(from.indexOf(column))).toList());
    }

    public Partitioning by(Hash other) {
        return new Partitioning(partitions, columns, keyFormat, other);
    }

    public Partitioning withColumns(List<Integer> columns) {
        return new Partitioning(partitions, columns, keyFormat, hash);
    }
}
