package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are not in Kafka, which the node that runs a pull query supplies.
 *
 * @param table the name of a system table; null for the one row without columns that a SELECT without FROM reads
 */
public record GivenRows(@Nullable String table, List<SqlType.Column> columns) implements PlanNode {
    @Override
    public Traits traits() {
        return new Traits(columns, List.of(), false, Partitioning.arbitrary(1));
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
        return visitor.givenRows(this);
    }
}
