package io.millrace.planner.plan;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Takes all the rows of an input that ends, and gives them in order as a stream. Only in pull queries. The input may be
 * a table if each of its rows comes once, as those of every operator do that is flushed once.
 *
 * @param limit the most rows that it gives after the offset; {@link #ALL} for no limit
 */
public record Collect(PlanNode input, List<SortKey> orderBy, long offset, long limit) implements PlanNode {
    public static final long ALL = Long.MAX_VALUE;

    public static Collect all(PlanNode input) {
        return new Collect(input, List.of(), 0, ALL);
    }

    /** How many of the first rows matter. */
    public long reach() {
        return limit == ALL ? ALL : offset + limit;
    }

    public Collect rebound(PlanNode other, UnaryOperator<Integer> moved) {
        return new Collect(other, SortKey.moved(orderBy, moved), offset, limit);
    }

    @Override
    public Traits traits() {
        Traits below = input.traits();
        return new Traits(below.schema(), below.key(), false, Partitioning.arbitrary(1));
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new Collect(inputs.get(0), orderBy, offset, limit);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.collect(this);
    }
}
