package io.millrace.runtime.operator;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.state.Store;

/**
 * Numbers the rows that reach an operator.
 *
 * <pre>store id | 05  ->  how many there have been</pre>
 */
final class Arrivals {
    private static final int LANE = 5;

    private final Store store;
    private final ByteWriter key;
    private long count;
    private long storedCount;

    Arrivals(Store store, int storeId) {
        this.store = store;
        this.key = new ByteWriter().writeByte(storeId).writeByte(LANE);
        byte[] stored = store.get(key);
        count = stored == null ? 0 : new ByteReader().reset(stored).readUnsigned();
        storedCount = count;
    }

    long next() {
        return ++count;
    }

    void flush() {
        if (storedCount != count) {
            storedCount = count;
            store.put(key, new ByteWriter().writeUnsigned(count).toArray());
        }
    }
}
