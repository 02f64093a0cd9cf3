package io.millrace.planner.plan;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import java.util.ArrayList;
import java.util.List;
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
 */
public record Aggregate(
        PlanNode input,
        List<Integer> groupBy,
        @Nullable WindowSpec window,
        List<AggregateCall> calls,
        Phase phase,
        boolean dropsNullKeys)
        implements PlanNode {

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
        return new Aggregate(inputs.get(0), groupBy, window, calls, phase, dropsNullKeys);
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor) {
        return visitor.aggregate(this);
    }
}
