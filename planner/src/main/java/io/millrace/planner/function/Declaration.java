package io.millrace.planner.function;

import io.millrace.extension.SqlFunction;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a method says about itself as a function. {@link SqlFunction} explains the parts.
 *
 * @param extension null for a built-in function
 */
public record Declaration(
        String name,
        String doc,
        String example,
        String result,
        boolean table,
        boolean deterministic,
        int scale,
        String[] inputs,
        int concurrency,
        long timeoutMillis,
        @Nullable Extension extension) {
    /**
     * Where a user's function comes from.
     *
     * @param receivers makes an object to call the method on, unless that is static
     */
    public record Extension(
            FunctionDescription.Provenance provenance,
            @Nullable Supplier<Object> receivers) {}

    public static Declaration of(SqlFunction declared, @Nullable Extension extension) {
        return new Declaration(
                declared.name().toUpperCase(Locale.ROOT),
                declared.doc(),
                declared.example(),
                declared.result(),
                declared.table(),
                declared.deterministic(),
                declared.scale(),
                declared.inputs(),
                declared.concurrency(),
                declared.timeoutMillis(),
                extension);
    }

    /** A scalar function that says nothing more of itself. */
    public static Declaration scalar(String name, String doc, Extension extension) {
        return new Declaration(
                name.toUpperCase(Locale.ROOT), doc, "", "", false, true, -1, new String[0], 0, 0, extension);
    }
}
