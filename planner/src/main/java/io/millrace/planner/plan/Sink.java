package io.millrace.planner.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a user's topic, placing each by the murmur2 hash of its key, so a new key needs no repartition.
 *
 * <p>The input's columns are the layout's key columns, then the window's start and end if it has one, then its
 * value columns. Under a table's sink, filters and projections lead down to the {@link Aggregate} or
 * {@link Materialize} that pull queries read, whose key is the table's key in the same order.
 *
 * @param time the input column that gives the record's timestamp, or null for the row's event time
 */
public record Sink(
        PlanNode input,
        String topic,
        int partitions,
        RecordLayout layout,
        @Nullable TimeColumn time) implements PlanNode {
    @Override
    public Traits traits() {
        return input.traits();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Sink(inputs.get(0), topic, partitions, layout, time);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.sink(this);
    }
}
