package io.millrace.runtime.task;

import io.millrace.runtime.operator.Header;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record read from a topic. Its buffers are on the heap, shared between tasks, and never moved or changed. */
public record Incoming(
        long offset,
        long timestampMillis,
        @Nullable ByteBuffer key,
        @Nullable ByteBuffer value,
        List<Header> headers) {
    private static final int OVERHEAD_BYTES = 160;

    int footprintBytes() {
        return OVERHEAD_BYTES + (key == null ? 0 : key.remaining()) + (value == null ? 0 : value.remaining());
    }
}
