package io.millrace.runtime.row;

import io.millrace.extension.Struct;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates how much of the heap a value takes. */
public final class Footprint {
    private static final int OBJECT_BYTES = 24;

    private Footprint() {}

    public static long of(@Nullable Object value) {
        long bytes = OBJECT_BYTES;
        if (value instanceof Text text) {
            bytes += OBJECT_BYTES + text.length();
        } else if (value instanceof String string) {
            bytes += OBJECT_BYTES + string.length();
        } else if (value instanceof ByteBuffer buffer) {
            bytes += OBJECT_BYTES + buffer.remaining();
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                bytes += of(element);
            }
        } else if (value instanceof Map<?, ?> map) {
            bytes += of(map.keySet()) + of(map.values());
        } else if (value instanceof Struct struct) {
            for (int field = 0; field < struct.names().size(); field++) {
                bytes += of(struct.get(field));
            }
        }
        return bytes;
    }
}
