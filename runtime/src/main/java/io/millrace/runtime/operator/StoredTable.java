package io.millrace.runtime.operator;

import io.millrace.runtime.row.Row;
import io.millrace.runtime.state.KeyRange;
import io.millrace.runtime.state.StoreView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a table lies in a task's store, for those who read it from outside the task. */
interface StoredTable {
    /**
     * Where the wanted rows lie. The ranges may hold other windows too.
     *
     * @param key the key without window bounds, in its leading columns; null for every key. Each range then starts
     *     with the bytes that its entries have before their key columns
     */
    List<KeyRange> ranges(StoreView state, @Nullable Row key, long minWindowStart, long maxWindowStart);

    /** The row in an entry, valid until the next call; null if it has expired by the task's clock. */
    @Nullable
    Row read(byte[] key, byte[] value, long clockMillis);
}
