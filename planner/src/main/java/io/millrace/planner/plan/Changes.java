package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a table's changes as a stream. The output is the row as it became, or as it was before a delete, then
 * {@code INSERT}, {@code UPDATE} or {@code DELETE}, then the time of the change.
 */
public record Changes(PlanNode input) implements PlanNode {
    public static final String TYPE_COLUMN = "CHANGE_TYPE";

    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<SqlType.Column> schema = new ArrayList<>(below.schema());
        schema.add(new SqlType.Column(TYPE_COLUMN, SqlType.STRING));
        schema.add(new SqlType.Column("$TIME", SqlType.BIGINT));
        return new Traits(List.copyOf(schema), below.key(), false, below.partitioning());
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Changes(inputs.get(0));
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.changes(this);
    }
}
