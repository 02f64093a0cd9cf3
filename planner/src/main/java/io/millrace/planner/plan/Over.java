package io.millrace.planner.plan;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Adds to each row aggregates of its neighbours in its group. LAG, LEAD and the ranks are such aggregates too. The
 * output is the input's columns, then one for each call, and if a stream becomes a table then each row's number by
 * arrival. A table's key is the group and what tells the input's rows apart.
 *
 * <p>The changes to one key of an input table must arrive in order.
 *
 * @param appends whether a stream is ordered by event time and no frame looks ahead, so that each result is final
 * @param graceMillis how long a row then waits for earlier ones
 * @param ttlMillis for a stream, the event time after which a quiet group is forgotten, or a row of a result that is a
 *     table; 0 for never
 */
public record Over(
        PlanNode input,
        List<Integer> groupBy,
        List<SortKey> orderBy,
        List<Call> calls,
        boolean appends,
        long graceMillis,
        long ttlMillis)
        implements PlanNode, Grouping {
    public record Call(AggregateCall aggregate, Frame frame) {}

    /**
     * The rows that a call aggregates. Both bounds are inclusive distances from the current row, negative before it.
     *
     * @param range whether they count in values of the one ORDER BY column instead of in rows; 0 then means its peers
     */
    public record Frame(boolean range, long start, long end) {
        public static final long UNBOUNDED = Long.MAX_VALUE;
    }

    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<SqlType.Column> schema = new ArrayList<>(below.schema());
        for (Call call : calls) {
            schema.add(new SqlType.Column(
                    "$" + call.aggregate().function(), call.aggregate().type()));
        }
        if (appends) {
            return new Traits(List.copyOf(schema), below.key(), false, below.partitioning());
        }
        Set<Integer> key = new LinkedHashSet<>(groupBy);
        if (below.table()) {
            key.addAll(below.key());
        } else {
            key.add(schema.size());
            schema.add(new SqlType.Column("$ARRIVAL", SqlType.BIGINT));
        }
        return new Traits(List.copyOf(schema), List.copyOf(key), true, placementByGroup(below));
    }

    @Override
    public BitSet reads() {
        BitSet columns = new BitSet();
        groupBy.forEach(columns::set);
        orderBy.forEach(key -> columns.set(key.column()));
        calls.forEach(call -> call.aggregate().arguments().forEach(columns::set));
        return columns;
    }

    @Override
    public PlanNode rebound(PlanNode other, UnaryOperator<Integer> moved) {
        return new Over(
                other,
                groupBy.stream().map(moved).toList(),
                SortKey.moved(orderBy, moved),
                calls.stream()
                        .map(call -> new Call(call.aggregate().moved(moved), call.frame()))
                        .toList(),
                appends,
                graceMillis,
                ttlMillis);
    }

    @Override
    public boolean goesByTime() {
        return ttlMillis > 0 || appends;
    }

    @Override
    public boolean hasOwnClock() {
        return appends;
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
        return visitor.over(this);
    }
}
