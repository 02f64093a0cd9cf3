package io.millrace.extension;

import org.jspecify.annotations.Nullable;

/** A SQL lambda of three parameters. */
@FunctionalInterface
public interface TriFunction<A, B, C, R> {
    @Nullable
    R apply(@Nullable A first, @Nullable B second, @Nullable C third);
}
