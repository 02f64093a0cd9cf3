package io.millrace.runtime.insert;

import org.jspecify.annotations.Nullable;

/** An inserted row as its topic holds it. */
public record EncodedRow(byte @Nullable [] key, byte @Nullable [] value, long timestampMillis) {
    public int sizeBytes() {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
    }
}
