package io.millrace.planner.plan;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Runs a user's processor over a stream, key by key. The output is the key, the columns that it emits, and ROWTIME.
 *
 * @param row the STRUCT that the processor is given for each row
 * @param call names the function, with its constants; its type is the STRUCT that the processor emits
 */
public record ProcessorCall(PlanNode input, List<Integer> groupBy, Expr row, Expr.Call call)
        implements PlanNode, Grouping {
    @Override
    public Traits traits() {
        Traits below = input.traits();
        List<SqlType.Column> schema = new ArrayList<>();
        groupBy.forEach(column -> schema.add(below.schema().get(column)));
        schema.addAll(((SqlType.StructType) call.type()).fields());
        schema.add(new SqlType.Column("ROWTIME", SqlType.BIGINT));
        List<Integer> key = IntStream.range(0, groupBy.size()).boxed().toList();
        return new Traits(
                List.copyOf(schema), key, false, placementByGroup(below).translated(groupBy, key));
    }

    @Override
    public BitSet reads() {
        BitSet columns = row.columns();
        groupBy.forEach(columns::set);
        return columns;
    }

    @Override
    public PlanNode rebound(PlanNode other, UnaryOperator<Integer> moved) {
        return new ProcessorCall(
                other,
                groupBy.stream().map(moved).toList(),
                row.substitute(column -> new Expr.ColumnRef(moved.apply(column.index()), column.type())),
                call);
    }

    /** A row without a key would share its state with all others that have none. */
    @Override
    public boolean dropsNullKeys() {
        return true;
    }

    @Override
    public boolean goesByTime() {
        return true;
    }

    @Override
    public boolean hasOwnClock() {
        return true;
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
        return visitor.processorCall(this);
    }
}
