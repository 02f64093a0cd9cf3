package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one task's state. The arrays it gives out never change. */
public interface StoreView {
    byte @Nullable [] get(ByteWriter key);

    /** Visits entries in key order until the visitor declines. The visitor must not write to the store. */
    void scan(KeyRange range, Visitor visitor);

    /** The lowest key in the range. */
    default byte @Nullable [] firstKey(KeyRange range) {
        List<byte[]> keys = keys(range, 1);
        return keys.isEmpty() ? null : keys.get(0);
    }

    /** The lowest {@code limit} keys in the range. */
    default List<byte[]> keys(KeyRange range, int limit) {
        List<byte[]> keys = new ArrayList<>();
        scan(range, (key, value) -> keys.add(key) && keys.size() < limit);
        return keys;
    }

    interface Visitor {
        /** Returns whether to go on. */
        boolean visit(byte[] key, byte[] value);
    }
}
