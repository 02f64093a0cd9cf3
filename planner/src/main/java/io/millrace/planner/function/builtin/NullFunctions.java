package io.millrace.planner.function.builtin;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.SqlFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Functions about NULL and keys. */
public final class NullFunctions {
    private NullFunctions() {}

    @SafeVarargs
    @SqlFunction(
            name = "COALESCE",
            doc = "The first argument that is not NULL. Later ones are not evaluated.",
            example = "COALESCE(NULL, 2, 3)",
            result = "2")
    public static <T> @Nullable T coalesce(@AcceptsNull @Nullable T first, Supplier<@Nullable T>... others) {
        T found = first;
        for (int at = 0; found == null && at < others.length; at++) {
            found = others[at].get();
        }
        return found;
    }

    @SqlFunction(
            name = "IFNULL",
            doc = "The value, or the fallback if it is NULL.",
            example = "IFNULL(NULL, 'none')",
            result = "none")
    public static <T> @Nullable T ifNull(@AcceptsNull @Nullable T value, Supplier<@Nullable T> fallback) {
        return value == null ? fallback.get() : value;
    }

    @SqlFunction(
            name = "NULLIF",
            doc = "NULL if the two are equal, otherwise the first.",
            example = "NULLIF(7, 0)",
            result = "7")
    public static <T> @Nullable T nullIf(T value, @AcceptsNull @Nullable T unwanted) {
        return value.equals(unwanted) ? null : value;
    }

    @SqlFunction(
            name = "AS_VALUE",
            doc = "Its argument. In a SELECT list it copies a key column into the value.",
            example = "AS_VALUE(7)",
            result = "7")
    public static <T> T asValue(T key) {
        return key;
    }
}
