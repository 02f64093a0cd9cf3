package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Committed state on the heap, for tasks that run without a disk. */
public final class MemoryState implements StoreView {
    private final TreeMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);

    public void apply(List<Change> changes) {
        for (Change change : changes) {
            byte[] value = change.value();
            if (value == null) {
                entries.remove(change.key());
            } else {
                entries.put(change.key(), value);
            }
        }
    }

    @Override
    public byte @Nullable [] get(ByteWriter key) {
        return entries.get(key.toArray());
    }

    @Override
    public void scan(KeyRange range, Visitor visitor) {
        if (range.isEmpty()) {
            return;
        }
        for (Map.Entry<byte[], byte[]> entry : range.of(entries).entrySet()) {
            if (!visitor.visit(entry.getKey(), entry.getValue())) {
                return;
            }
        }
    }
}
