package io.millrace.runtime.task;

import io.millrace.planner.plan.Grouping;
import io.millrace.planner.plan.Partitioning;
import io.millrace.planner.plan.Partitioning.Hash;
import io.millrace.planner.plan.Receive;
import io.millrace.planner.plan.Scan;
import io.millrace.planner.plan.Stage;
import io.millrace.runtime.format.PayloadWriter;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Bytes;
import io.millrace.runtime.row.Row;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Rules out the hashes that would not have put a topic's keys where they are. */
final class PlacementCheck {
    private static final Hash[] HASHES = {Hash.MURMUR2, Hash.CRC32};

    // The evidence is a bit for each hash that is ruled out, one for a key that fits none, and a sketch of the keys.
    private static final int ALL = (1 << HASHES.length) - 1;
    private static final int FOREIGN = 1 << HASHES.length;
    private static final int SKETCH_SHIFT = HASHES.length + 1;

    /** How often some third partitioner may pass for a mix of the known ones. */
    private static final double FALSE_ALARMS = 1e-5;

    private final int partitions;

    /** Spells a key as senders and lookups do. Null if the key's own bytes are to be hashed. */
    private final @Nullable PayloadWriter keyWriter;

    /** How many different keys it takes to prove a mix; 0 if one that is misplaced is enough. */
    private final int keysForProof;

    private final ByteWriter spelling = new ByteWriter();
    private long evidence;

    private PlacementCheck(int partitions, @Nullable PayloadWriter keyWriter, int keysForProof, long evidence) {
        this.partitions = partitions;
        this.keyWriter = keyWriter;
        this.keysForProof = keysForProof;
        this.evidence = evidence;
    }

    /**
     * Keys must be placed by the scan's hash, or by any one if it names none.
     *
     * @param routed whether Millrace itself sends rows or lookups there, so that a key's partition must follow from its value
     */
    static PlacementCheck exact(Scan scan, boolean routed) {
        Partitioning placement = scan.traits().partitioning();
        int named = List.of(HASHES).indexOf(placement.hash());
        return new PlacementCheck(
                placement.partitions(),
                !routed || scan.layout().keyFormat().name().equals("KAFKA")
                        ? null
                        : KeyPlacement.keyWriter(scan.traits(), placement),
                0,
                named < 0 ? 0 : ALL & ~(1 << named));
    }

    /**
     * What a task must check of a scan's keys; null if nothing. A group needs only that equal keys lie together, so any
     * partitioner will do for it, but not a mix of two.
     */
    static @Nullable PlacementCheck of(Scan scan, Stage stage, int partitions, long evidence) {
        if (partitions == 1 || scan.traits().partitioning().columns().isEmpty()) {
            return null;
        }
        if (scan.verifiesHash()) {
            return exact(
                    scan,
                    stage.root().traits().table() || stage.leaves().stream().anyMatch(Receive.class::isInstance));
        }
        if (stage.statefulNodes().stream().noneMatch(Grouping.class::isInstance)) {
            return null;
        }
        double fitsByChance = 1 - Math.pow(1 - 1.0 / partitions, HASHES.length);
        return new PlacementCheck(
                partitions, null, (int) Math.ceil(Math.log(FALSE_ALARMS) / Math.log(fitsByChance)), evidence);
    }

    /** Whether the keys so far lie as they must. {@code length} is how much of the key is hashed. */
    boolean fits(Row row, Incoming record, int length, int partition) {
        if (keyWriter == null) {
            return fits(record.bytes(), record.keyAt(), length, partition);
        }
        keyWriter.write(row, spelling.clear());
        return fits(spelling.array(), 0, spelling.length(), partition);
    }

    private boolean fits(byte[] key, int from, int length, int partition) {
        if ((evidence & FOREIGN) != 0) {
            return keysForProof > 0;
        }
        if (Long.bitCount(evidence >>> SKETCH_SHIFT) < keysForProof) {
            evidence |= 1L << (SKETCH_SHIFT + Bytes.murmur2Partition(key, from, length, Long.SIZE - SKETCH_SHIFT));
        }
        int misses = misses(~evidence, key, from, length, partition);
        if (((evidence | misses) & ALL) != ALL) {
            evidence |= misses;
            return true;
        }
        boolean foreign = misses(ALL, key, from, length, partition) == ALL;
        evidence |= foreign ? ALL | FOREIGN : ALL;
        return keysForProof > 0 && (foreign || Long.bitCount(evidence >>> SKETCH_SHIFT) < keysForProof);
    }

    /** Which of some hashes would have put the key elsewhere. */
    private int misses(long hashes, byte[] key, int from, int length, int partition) {
        int misses = 0;
        for (int i = 0; i < HASHES.length; i++) {
            if ((hashes & 1 << i) != 0
                    && KeyPlacement.partitionOf(HASHES[i], key, from, length, partitions) != partition) {
                misses |= 1 << i;
            }
        }
        return misses;
    }

    long evidence() {
        return evidence;
    }

    /** Empty while every hash fits. */
    Optional<Hash> finding() {
        long ruledOut = evidence & ALL;
        return ruledOut == 0
                ? Optional.empty()
                : Optional.of(ruledOut == ALL ? Hash.UNKNOWN : HASHES[Long.numberOfTrailingZeros(~ruledOut)]);
    }
}
