package io.millrace.runtime.expr;

import io.millrace.runtime.row.Text;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Remembers what was made of the last text, so that a pattern that stays the same is compiled once. */
final class LastParsed<T> {
    private final Function<String, T> parser;
    private @Nullable Text text;
    private @Nullable T parsed;

    LastParsed(Function<String, T> parser) {
        this.parser = parser;
    }

    @SuppressWarnings("ReferenceEquality") // A constant is the same object every time, which saves comparing it.
    T parse(Text next) {
        if (parsed == null || (next != text && !next.equals(text))) {
            parsed = parser.apply(next.toString());
            text = next;
        }
        return parsed;
    }
}
