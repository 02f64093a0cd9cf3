package io.millrace.planner.plan;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Groups rows and keeps a table of their aggregates. The output is the grouping columns, then WINDOWSTART and
 * WINDOWEND if there is a window, then one column per call.
 *
 * <p>When the input is a table, a change is first taken out of its old group; the nearest stateful node below must
 * know the replaced row, as for a {@link Filter}, also across a repartition.
 *
 * @param dropsNullKeys whether a row with a NULL grouping value is skipped instead of forming a group
 * @param windowedBy for windows over a table, the column with the time that places a row in them
 * @param ttlMillis for a stream without windows, the event time after its last row at which a group is deleted; 0 for
 *     never
 */
public record Aggregate(
        PlanNode input,
        List<Integer> groupBy,
        @Nullable WindowSpec window,
        List<AggregateCall> calls,
        Phase phase,
        boolean dropsNullKeys,
        Empty empty,
        @Nullable Integer windowedBy,
        long ttlMillis)
        implements PlanNode, Grouping {
    /** What becomes of a group without rows. */
    public enum Empty {
        /** It stays once it has had a row. */
        KEPT,
        REMOVED,
        /** The only group is there from the start. */
        SEEDED
    }

    public enum Phase {
        /** From input rows to results. */
        WHOLE,
        /**
         * Before a repartition: appends what one epoch added to each group, with the calls' accumulator columns in
         * place of their results. It stores nothing. Only for streams, and not for sessions.
         */
        PARTIAL,
        /** From the rows of a {@link #PARTIAL} to results. It groups by the leading columns and ignores arguments. */
        MERGE
    }

    /** A row for each group that has rows, with no window. NULL is a grouping value like any other. */
    public static Aggregate plain(PlanNode input, List<Integer> groupBy, List<AggregateCall> calls) {
        return new Aggregate(input, groupBy, null, calls, Phase.WHOLE, false, Empty.REMOVED, null, 0);
    }

    /** The same groups and windows, computed in another way. */
    public Aggregate inPhase(Phase other, PlanNode from, List<Integer> groups, List<AggregateCall> with) {
        return new Aggregate(from, groups, window, with, other, dropsNullKeys, empty, windowedBy, ttlMillis);
    }

    @Override
    public BitSet reads() {
        BitSet columns = new BitSet();
        columns.set(0, phase == Phase.MERGE ? input.traits().schema().size() : 0);
        groupBy.forEach(columns::set);
        calls.forEach(call -> call.arguments().forEach(columns::set));
        if (windowedBy != null) {
            columns.set(windowedBy);
        }
        return columns;
    }

    @Override
    public PlanNode rebound(PlanNode other, UnaryOperator<Integer> moved) {
        return new Aggregate(
                other,
                groupBy.stream().map(moved).toList(),
                window,
                calls.stream().map(call -> call.moved(moved)).toList(),
                phase,
                dropsNullKeys,
                empty,
                windowedBy == null ? null : moved.apply(windowedBy),
                ttlMillis);
    }

    @Override
    public boolean goesByTime() {
        return ttlMillis > 0 || (window != null && !window.processingTime());
    }

    @Override
    public boolean hasOwnClock() {
        return window != null && window.processingTime();
    }

    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<Column> schema = new ArrayList<>();
        groupBy.forEach(column -> schema.add(below.schema().get(column)));
        if (window != null) {
            schema.add(new Column("WINDOWSTART", SqlType.BIGINT));
            schema.add(new Column("WINDOWEND", SqlType.BIGINT));
        }
        List<Integer> key = IntStream.range(0, schema.size()).boxed().toList();
        for (AggregateCall call : calls) {
            List<SqlType> types = phase == Phase.PARTIAL ? call.stateTypes() : List.of(call.type());
            types.forEach(type -> schema.add(new Column(call.function(), type)));
        }
        List<Integer> placing =
                below.partitioning().columns().stream().map(groupBy::indexOf).toList();
        Partitioning partitioning = placing.contains(-1)
                ? Partitioning.arbitrary(below.partitioning().partitions())
                : below.partitioning().withColumns(placing);
        return new Traits(List.copyOf(schema), key, phase != Phase.PARTIAL, partitioning);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return inPhase(phase, inputs.get(0), groupBy, calls);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.aggregate(this);
    }
}
