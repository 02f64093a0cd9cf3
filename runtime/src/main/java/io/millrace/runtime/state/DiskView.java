package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/** One task's part of the database, as it is now or as a snapshot saw it. Used by one thread at a time. */
public class DiskView implements StoreView {
    /** Holds the position that the task's other entries reflect. It sorts after all of them. */
    static final byte[] POSITION_KEY = {(byte) 0xFF};

    private final RocksDB db;
    private final ReadOptions options;
    private final ByteWriter fullKey;
    private final int prefixLength;
    private final byte[] buffer = new byte[256];

    DiskView(RocksDB db, ReadOptions options, TaskId task) {
        this.db = db;
        this.options = options;
        this.fullKey = task.write(new ByteWriter());
        this.prefixLength = fullKey.length();
    }

    /** What was stored with the last batch. */
    public byte @Nullable [] position() {
        return get(new ByteWriter().write(POSITION_KEY));
    }

    @Override
    public byte @Nullable [] get(ByteWriter key) {
        fullKey.setLength(prefixLength);
        fullKey.write(key);
        try {
            return db.get(options, fullKey.array(), 0, fullKey.length());
        } catch (RocksDBException e) {
            throw new StateException("read local state", e);
        }
    }

    @Override
    public void scan(KeyRange range, Visitor visitor) {
        // Without the bound, a seek would walk through every deleted entry beyond the range.
        try (Slice end = new Slice(prefixed(range.to()));
                Slice start = range.descending() ? new Slice(prefixed(range.from())) : null;
                ReadOptions bounded = new ReadOptions(options).setIterateUpperBound(end);
                RocksIterator entries = db.newIterator(start == null ? bounded : bounded.setIterateLowerBound(start))) {
            if (range.descending()) {
                entries.seekToLast();
            } else {
                entries.seek(prefixed(range.from()));
            }
            while (entries.isValid()) {
                if (!visitor.visit(key(entries), value(entries))) {
                    return;
                }
                if (range.descending()) {
                    entries.prev();
                } else {
                    entries.next();
                }
            }
            entries.status();
        } catch (RocksDBException e) {
            throw new StateException("read local state", e);
        }
    }

    /** Through the buffer, since an array that native code makes costs several times as much as a copy. */
    private byte[] key(RocksIterator entries) {
        int length = entries.key(buffer);
        return Arrays.copyOfRange(length > buffer.length ? entries.key() : buffer, prefixLength, length);
    }

    private byte[] value(RocksIterator entries) {
        int length = entries.value(buffer);
        return length > buffer.length ? entries.value() : Arrays.copyOf(buffer, length);
    }

    byte[] prefixed(byte[] key) {
        fullKey.setLength(prefixLength);
        return fullKey.write(key).toArray();
    }
}
