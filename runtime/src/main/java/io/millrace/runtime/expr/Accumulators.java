package io.millrace.runtime.expr;

import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.type.SqlType;
import java.util.List;

/** Makes aggregate calls ready to run. */
@SuppressWarnings("DoNotCallSuggester") // The bodies are in the next commit.
public final class Accumulators {
    private Accumulators() {}

    /**
     * Binds a call to its columns.
     *
     * @param inputTypes those of all the input's columns; not looked at if the accumulator is only merged into
     * @param stateOffset where the call's columns start in a row of state
     */
    public static Accumulator create(AggregateCall call, List<SqlType> inputTypes, int stateOffset) {
        throw new UnsupportedOperationException();
    }
}
