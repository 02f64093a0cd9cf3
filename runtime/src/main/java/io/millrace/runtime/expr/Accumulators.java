package io.millrace.runtime.expr;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.function.CoreAggregate;
import io.millrace.planner.type.SqlType;
import java.util.List;
import java.util.Optional;

/** Makes aggregate calls ready to run. */
public final class Accumulators {
    /** Stands for the argument of a call that has none. */
    static final int NO_COLUMN = -1;

    private Accumulators() {}

    /**
     * Binds a call to its columns. Counting its values, if it needs that, is left to the caller.
     *
     * @param inputTypes those of all the input's columns; not looked at if the accumulator is only merged into
     * @param stateOffset where the call's columns start in a row of state
     */
    public static Accumulator create(AggregateCall call, List<SqlType> inputTypes, int stateOffset) {
        Accumulator accumulator = call.distinct() == AggregateCall.Distinct.GATHERED
                ? new GatheringAccumulator(call, stateOffset)
                : plain(call.plain(), inputTypes, stateOffset);
        List<Integer> arguments = call.arguments();
        return call.filtered() && !arguments.isEmpty()
                ? new FilteredAccumulator(arguments.get(arguments.size() - 1), accumulator)
                : accumulator;
    }

    private static Accumulator plain(AggregateCall call, List<SqlType> inputTypes, int stateOffset) {
        int argument = call.arguments().isEmpty() ? NO_COLUMN : call.arguments().get(0);
        Optional<CoreAggregate> core = CoreAggregate.named(call.function());
        if (core.isEmpty()) {
            return new LibraryAccumulator(call, argument, inputTypes, stateOffset);
        }
        return switch (core.get()) {
            case COUNT -> new CountAccumulator(argument, stateOffset);
            case SUM -> TotalAccumulator.create(call, false, argument, stateOffset);
            case AVG -> TotalAccumulator.create(call, true, argument, stateOffset);
            case MIN -> new ExtremeAccumulator(call.type(), false, argument, stateOffset);
            case MAX -> new ExtremeAccumulator(call.type(), true, argument, stateOffset);
        };
    }
}
