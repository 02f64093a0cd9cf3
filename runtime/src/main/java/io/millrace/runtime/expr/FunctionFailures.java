package io.millrace.runtime.expr;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.function.Overload;

/** Keeps what a function throws from harming more than its row. */
public final class FunctionFailures {
    private FunctionFailures() {}

    /** A missing class or a failed assertion is the function's failure too. Running out of memory is not. */
    public static EvaluationException of(String function, Throwable failure) {
        if (failure instanceof Awaiting.Pending pending) {
            throw pending;
        }
        if (failure instanceof VirtualMachineError fatal && !(failure instanceof StackOverflowError)) {
            throw fatal;
        }
        return new EvaluationException(function + ": " + Overload.reason(failure));
    }
}
