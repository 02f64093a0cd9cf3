package io.millrace.planner.function;

import io.millrace.planner.function.FunctionDescription.Argument;
import io.millrace.planner.function.FunctionDescription.Variant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The aggregates that the runtime computes itself, on unboxed state. */
public enum CoreAggregate {
    COUNT("T", "BIGINT", "Counts the values that are not NULL; COUNT(*) counts rows.", "4"),
    SUM(
            "NUMBER",
            "NUMBER",
            "Adds the values up. Its type, and its result for no values, depend on the semantics.",
            "9"),
    AVG("NUMBER", "DOUBLE", "The mean. That of decimals is a DECIMAL with a scale of at least 6.", "2.25"),
    MIN("T", "T", "The least value.", "1"),
    MAX("T", "T", "The greatest value.", "3");

    private final String input;
    private final String returned;
    private final String doc;
    private final String result;

    CoreAggregate(String input, String returned, String doc, String result) {
        this.input = input;
        this.returned = returned;
        this.doc = doc;
        this.result = result;
    }

    public static Optional<CoreAggregate> named(String name) {
        return Arrays.stream(values())
                .filter(core -> core.name().equalsIgnoreCase(name))
                .findFirst();
    }

    FunctionDescription describe() {
        Variant variant = new Variant(List.of(new Argument("value", input, false)), returned, doc);
        return new FunctionDescription(
                name(),
                FunctionDescription.Kind.AGGREGATE,
                "AGGREGATE",
                doc,
                name() + "(x)",
                result,
                List.of(variant),
                FunctionDescription.Provenance.BUILT_IN);
    }
}
