package io.millrace.planner.function.builtin;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.Struct;
import io.millrace.sql.Limit;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Bounds on what one call may generate, so that one row cannot exhaust the memory of every query. */
final class Limits {

    private Limits() {}

    /** Adds up the sizes of the values that a lambda gives, each of which may be within the limits alone. */
    static final class Total {
        private long elements;
        private long length;

        <T> T add(T value) {
            measure(value);
            return value;
        }

        private void measure(@Nullable Object value) {
            elements(++elements);
            if (value instanceof String text) {
                length = length(length + text.length());
            } else if (value instanceof ByteBuffer bytes) {
                length = length(length + bytes.remaining());
            } else if (value instanceof List<?> list) {
                list.forEach(this::measure);
            } else if (value instanceof Map<?, ?> map) {
                map.keySet().forEach(this::measure);
                map.values().forEach(this::measure);
            } else if (value instanceof Struct struct) {
                IntStream.range(0, struct.names().size()).forEach(at -> measure(struct.get(at)));
            }
        }
    }

    static int length(long length) {
        if (length > Limit.GENERATED_LENGTH.get()) {
            throw new EvaluationException(
                    Limit.GENERATED_LENGTH.refusal("the result would be longer than %d characters or bytes"));
        }
        return (int) length;
    }

    static int elements(long count) {
        if (count > Limit.GENERATED_ELEMENTS.get()) {
            throw new EvaluationException(
                    Limit.GENERATED_ELEMENTS.refusal("the result would have more than %d elements"));
        }
        return (int) count;
    }
}
