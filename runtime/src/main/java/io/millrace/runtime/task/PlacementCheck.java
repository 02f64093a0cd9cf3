package io.millrace.runtime.task;

import io.millrace.planner.plan.Partitioning.Hash;
/** Rules out the hashes that would not have put a topic's keys where they are. */
final class PlacementCheck {
    private static final Hash[] HASHES = {Hash.MURMUR2, Hash.CRC32};
    private static final int ALL = (1 << HASHES.length) - 1;

    private final int partitions;

    /** Spells a key as senders and lookups do. Null if the key's own bytes are to be hashed. */
    private final @Nullable PayloadWriter keyWriter;

    private final ByteWriter spelling = new ByteWriter();

    /** A bit for each of {@link #HASHES}. */
    private int ruledOut;

    /**
     * Only the scan's hash is allowed, or any one hash if it names none.
     *
     * @param respells whether a key's partition must follow from its value, and not only from its bytes
     */
    PlacementCheck(Scan scan, int partitions, boolean respells, int ruledOut) {
        Partitioning placement = scan.traits().partitioning();
        int named = List.of(HASHES).indexOf(placement.hash());
        this.partitions = partitions;
        this.keyWriter = respells && !scan.layout().keyFormat().name().equals("KAFKA")
                ? KeyPlacement.keyWriter(scan.traits(), placement)
                : null;
        this.ruledOut = named < 0 ? ruledOut : ALL & ~(1 << named);
    }

    /** Whether any hash is left. {@code length} is how much of the key is hashed. */
    boolean fits(Row row, ByteBuffer key, int length, int partition) {
        byte[] bytes = key.array();
        int from = key.arrayOffset() + key.position();
        if (keyWriter != null) {
            keyWriter.write(row, spelling.clear());
            bytes = spelling.array();
            from = 0;
            length = spelling.length();
        }
        for (int i = 0; i < HASHES.length; i++) {
            if ((ruledOut & 1 << i) == 0
                    && KeyPlacement.partitionOf(HASHES[i], bytes, from, length, partitions) != partition) {
                ruledOut |= 1 << i;
            }
        }
        return ruledOut != ALL;
    }

    int ruledOut() {
        return ruledOut;
    }

    Optional<Hash> finding() {
        return ruledOut == 0
                ? Optional.empty()
                : Optional.of(ruledOut == ALL ? Hash.UNKNOWN : HASHES[Integer.numberOfTrailingZeros(~ruledOut)]);
    }
}
