package io.millrace.planner.expr;

import io.millrace.planner.type.SqlType;
import java.util.List;

/**
 * One aggregate function applied to input columns.
 *
 * @param arguments the input columns; none for {@code COUNT(*)}
 * @param settings trailing constant arguments, such as the k of TOPK
 * @param stateTypes the columns of its accumulator, as they are stored and as they cross a repartition
 * @param merges whether two accumulators can be combined, which partial aggregation and sessions need
 * @param retracts whether a row can be taken out again, which aggregating a table needs
 */
public record AggregateCall(
        String function,
        List<Integer> arguments,
        List<Expr> settings,
        SqlType type,
        List<SqlType> stateTypes,
        boolean merges,
        boolean retracts) {
    public AggregateCall withArguments(List<Integer> columns) {
        return new AggregateCall(function, columns, settings, type, stateTypes, merges, retracts);
    }
}
