package io.millrace.planner.expr;

import io.millrace.planner.type.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function applied to input columns.
 *
 * @param arguments the input columns; none for {@code COUNT(*)}
 * @param settings trailing constant arguments, such as the k of TOPK
 * @param stateTypes the columns of its accumulator, as they are stored and as they cross a repartition
 * @param merges whether two accumulators can be combined, which partial aggregation and sessions need
 * @param retracts whether a row can be taken out again, which aggregating a table needs
 * @param filtered whether the last argument is the condition of a FILTER clause
 * @param refold set if it takes a row back by starting again from the group's values, which the store has in order
 */
public record AggregateCall(
        String function,
        List<Integer> arguments,
        List<Expr> settings,
        SqlType type,
        List<SqlType> stateTypes,
        boolean merges,
        boolean retracts,
        boolean filtered,
        Distinct distinct,
        @Nullable Refold refold) {
    /** How it knows the values that it has had, if it takes each only once. */
    public enum Distinct {
        NO,
        /** Each has a count in the store. */
        COUNTED,
        /** They are listed in one more column of the state, so that two states can merge. */
        GATHERED
    }

    /** The result depends only on the {@code limit} least values, or the greatest. */
    public record Refold(boolean greatest, int limit) {}

    public AggregateCall(
            String function,
            List<Integer> arguments,
            List<Expr> settings,
            SqlType type,
            List<SqlType> stateTypes,
            boolean merges,
            boolean retracts) {
        this(function, arguments, settings, type, stateTypes, merges, retracts, false, Distinct.NO, null);
    }

    public AggregateCall withArguments(List<Integer> columns) {
        return new AggregateCall(
                function, columns, settings, type, stateTypes, merges, retracts, filtered, distinct, refold);
    }

    public AggregateCall moved(UnaryOperator<Integer> moved) {
        return withArguments(arguments.stream().map(moved).toList());
    }

    /** Gives it one more argument, which says whether a row counts. */
    public AggregateCall withFilter() {
        List<Integer> more = IntStream.rangeClosed(0, arguments.size()).boxed().toList();
        return new AggregateCall(function, more, settings, type, stateTypes, merges, retracts, true, distinct, refold);
    }

    /** The same function, fed from counts of its values. */
    public AggregateCall counted(boolean eachOnce, @Nullable Refold how) {
        Distinct once = eachOnce ? Distinct.COUNTED : Distinct.NO;
        return new AggregateCall(
                function, arguments, settings, type, stateTypes, false, retracts || how != null, filtered, once, how);
    }

    /** The same function of distinct values of this type, which its state lists. */
    public AggregateCall gathered(SqlType value) {
        List<SqlType> state = new ArrayList<>(stateTypes);
        state.add(new SqlType.ArrayType(value));
        return new AggregateCall(
                function,
                arguments,
                settings,
                type,
                List.copyOf(state),
                true,
                false,
                filtered,
                Distinct.GATHERED,
                null);
    }

    /** The bare function, without FILTER or DISTINCT. */
    public AggregateCall plain() {
        return new AggregateCall(
                function,
                filtered && !arguments.isEmpty() ? arguments.subList(0, arguments.size() - 1) : arguments,
                settings,
                type,
                distinct == Distinct.GATHERED ? stateTypes.subList(0, stateTypes.size() - 1) : stateTypes,
                merges,
                retracts);
    }

    /** Whether the store keeps a count for each of its values. */
    public boolean isCounted() {
        return distinct == Distinct.COUNTED || refold != null;
    }
}
