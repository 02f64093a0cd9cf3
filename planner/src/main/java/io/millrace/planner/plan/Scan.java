package io.millrace.planner.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream or a table from its topic. A record without a value becomes a tombstone.
 *
 * @param source the name of the stream or table
 * @param reads where each output column comes from. A table, and a scan that verifies its hash, reads its whole key
 * @param time the output column that gives event time, or null for the record's timestamp
 * @param fromBeginning where a new query starts: at the oldest record, or after the newest
 * @param verifiesHash set when the plan relies on where keys lie, so that a misplaced key stops the query
 */
public record Scan(
        String source,
        String topic,
        RecordLayout layout,
        List<Read> reads,
        @Nullable TimeColumn time,
        boolean fromBeginning,
        boolean verifiesHash,
        Traits traits,
        Survey survey)
        implements PlanNode {

    public Scan(
            String source,
            String topic,
            RecordLayout layout,
            List<Read> reads,
            @Nullable TimeColumn time,
            boolean fromBeginning,
            Traits traits) {
        this(
                source,
                topic,
                layout,
                reads,
                time,
                fromBeginning,
                false,
                traits,
                new Survey(List.of(), Partitioning.Hash.MURMUR2, false));
    }

    /**
     * What was learnt of the topic when the query was planned.
     *
     * @param startOffsets where each partition starts, if that is neither at its beginning nor at its end
     * @param hash what placed its keys; null if they did not tell, as in an empty topic
     * @param interleaved whether a partition takes the output of several tasks, which may be far apart in event time
     */
    public record Survey(List<Long> startOffsets, Partitioning.@Nullable Hash hash, boolean interleaved) {}

    public enum Part {
        KEY,
        VALUE,
        WINDOW_START,
        WINDOW_END,
        ROWTIME,
        ROWPARTITION,
        ROWOFFSET,
        HEADERS,
        HEADER
    }

    /**
     * One part of a record. No part is read twice.
     *
     * @param index the position among the layout's key or value columns; 0 for other parts
     * @param header the name, for {@link Part#HEADER}
     */
    public record Read(Part part, int index, @Nullable String header) {}

    /** The same scan with other columns. */
    public Scan reading(List<Read> reads, @Nullable TimeColumn time, Traits traits) {
        return new Scan(source, topic, layout, reads, time, fromBeginning, verifiesHash, traits, survey);
    }

    public Scan startingAt(boolean fromBeginning, List<Long> offsets) {
        Survey started = new Survey(offsets, survey.hash(), survey.interleaved());
        return new Scan(source, topic, layout, reads, time, fromBeginning, verifiesHash, traits, started);
    }

    /** Keys that no known hash placed may lie anywhere, and equal ones apart. */
    public Scan surveyed(Partitioning.@Nullable Hash hash, boolean interleaved) {
        Partitioning placed = traits.partitioning();
        Traits known = placedBy(
                hash == Partitioning.Hash.UNKNOWN && placed.partitions() > 1
                        ? Partitioning.arbitrary(placed.partitions())
                        : placed);
        Survey found = new Survey(survey.startOffsets(), hash, interleaved);
        return new Scan(source, topic, layout, reads, time, fromBeginning, verifiesHash, known, found);
    }

    public Scan verifying(Partitioning.Hash hash) {
        return new Scan(
                source,
                topic,
                layout,
                reads,
                time,
                fromBeginning,
                true,
                placedBy(traits.partitioning().by(hash)),
                survey);
    }

    private Traits placedBy(Partitioning partitioning) {
        return new Traits(traits.schema(), traits.key(), traits.table(), partitioning);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of();
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return this;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.scan(this);
    }
}
