package io.millrace.planner.function.builtin;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.Struct;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Bounds on what one call may generate, so that one row cannot exhaust the memory of every query. */
final class Limits {
    static final int MAX_ELEMENTS = 1_000_000;
    static final int MAX_LENGTH = 16 * 1024 * 1024;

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
        if (length > MAX_LENGTH) {
            throw new EvaluationException("the result would be longer than " + MAX_LENGTH + " characters or bytes");
        }
        return (int) length;
    }

    static int elements(long count) {
        if (count > MAX_ELEMENTS) {
            throw new EvaluationException("the result would have more than " + MAX_ELEMENTS + " elements");
        }
        return (int) count;
    }
}
