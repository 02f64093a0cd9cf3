package io.millrace.planner.function;

import java.util.List;

/**
 * What SHOW FUNCTIONS and DESCRIBE FUNCTION tell.
 *
 * @param category the family, such as {@code STRING}
 * @param example an expression whose value, cast to STRING, is {@code result}; empty if there is none
 */
public record FunctionDescription(
        String name,
        Kind kind,
        String category,
        String doc,
        String example,
        String result,
        List<Variant> variants,
        Provenance provenance) {
    public enum Kind {
        SCALAR,
        AGGREGATE,
        TABLE
    }

    /** The path is that of a jar, or a word for another origin. */
    public record Provenance(String path, String author, String version) {
        public static final Provenance BUILT_IN = new Provenance("internal", "Millrace", "");
    }

    /** One overload. */
    public record Variant(List<Argument> arguments, String returnType, String doc) {}

    public record Argument(String name, String type, boolean variadic) {}
}
