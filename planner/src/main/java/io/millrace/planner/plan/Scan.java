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
 * @param verifiesHash set when the plan relies on murmur2 placement, so that a misplaced key stops the query
 */
public record Scan(
        String source,
        String topic,
        RecordLayout layout,
        List<Read> reads,
        @Nullable TimeColumn time,
        boolean fromBeginning,
        boolean verifiesHash,
        Traits traits)
        implements PlanNode {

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
