package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType.Column;
import java.util.List;
import java.util.stream.Stream;

/**
 * Joins each stream row to the table's current row, which it stores. The output is the stream's columns, then the
 * table's. Both inputs must be partitioned alike, on the join key.
 *
 * @param streamKey the stream's columns that must equal the table's key, in its order and of its types
 * @param outer whether a stream row without a match is kept, padded with NULLs
 */
public record StreamTableJoin(PlanNode stream, PlanNode table, List<Integer> streamKey, boolean outer)
        implements PlanNode {
    @Override
    public Traits traits() {
        Traits left = stream.traits();
        List<Column> schema = Stream.concat(left.schema().stream(), table.traits().schema().stream())
                .toList();
        return new Traits(schema, streamKey, false, left.partitioning());
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(stream, table);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new StreamTableJoin(inputs.get(0), inputs.get(1), streamKey, outer);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.streamTableJoin(this);
    }
}
