package io.millrace.planner.function;

import java.util.List;
import java.util.Optional;

/** The functions that SQL can call. Names ignore case. Immutable. */
public final class Functions {
    private Functions() {}

    public static Functions builtIn() {
        return new Functions();
    }

    /** In order of name. */
    public List<FunctionDescription> describeAll() {
        return List.of();
    }

    public Optional<FunctionDescription> describe(String name) {
        return Optional.empty();
    }
}
