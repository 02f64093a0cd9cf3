package io.millrace.planner.plan;

import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Keeps the first rows of each group. The output is the input's columns, then the rank, and then the row's place if
 * ranks can tie. Its key is the group and the place, so a key never moves between tasks.
 *
 * @param limit the greatest rank that is kept
 * @param appends whether a stream's first row in each group is final, so that the result is a stream too. The order
 *     is then that of event time, or with no {@code orderBy} that of arrival
 * @param graceMillis how long a row that is ordered by event time waits for earlier ones
 * @param ttlMillis for a stream, the event time after which a group is forgotten; 0 for never
 */
public record Rank(
        PlanNode input,
        List<Integer> groupBy,
        List<SortKey> orderBy,
        Numbering numbering,
        long limit,
        boolean appends,
        long graceMillis,
        long ttlMillis)
        implements PlanNode, Grouping {
    public enum Numbering {
        ROW_NUMBER,
        RANK,
        DENSE_RANK
    }

    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<SqlType.Column> schema = new ArrayList<>(below.schema());
        schema.add(new SqlType.Column("$" + numbering, SqlType.BIGINT));
        if (appends) {
            return new Traits(List.copyOf(schema), below.key(), false, below.partitioning());
        }
        List<Integer> key = new ArrayList<>(groupBy);
        if (numbering != Numbering.ROW_NUMBER) {
            schema.add(new SqlType.Column("$PLACE", SqlType.BIGINT));
        }
        if (numbering != Numbering.ROW_NUMBER || limit > 1 || groupBy.isEmpty()) {
            key.add(schema.size() - 1);
        }
        return new Traits(List.copyOf(schema), List.copyOf(key), true, placementByGroup(below));
    }

    @Override
    public BitSet reads() {
        BitSet columns = new BitSet();
        groupBy.forEach(columns::set);
        orderBy.forEach(key -> columns.set(key.column()));
        return columns;
    }

    @Override
    public PlanNode rebound(PlanNode other, UnaryOperator<Integer> moved) {
        List<Integer> groups = groupBy.stream().map(moved).toList();
        return new Rank(
                other, groups, SortKey.moved(orderBy, moved), numbering, limit, appends, graceMillis, ttlMillis);
    }

    @Override
    public boolean goesByTime() {
        return ttlMillis > 0 || hasOwnClock();
    }

    @Override
    public boolean hasOwnClock() {
        return appends && !orderBy.isEmpty();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return rebound(inputs.get(0), column -> column);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.rank(this);
    }
}
