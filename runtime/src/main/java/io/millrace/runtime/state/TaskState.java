package io.millrace.runtime.state;

import io.millrace.runtime.row.ByteWriter;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The right to write one task's local state. Only the newest claim on a task holds, so a worker that stalled while a
 * sibling took its slot cannot write over its successor.
 */
public final class TaskState extends DiskView {
    private static final Logger LOG = LoggerFactory.getLogger(TaskState.class);

    private final RocksDB db;
    private final WriteOptions writeOptions;
    private final SortedFiles files;
    /** Odd while a claim holds. Shared by all claims on the task, and the lock that orders their writes. */
    private final AtomicInteger newestClaim;

    private final int claim;

    TaskState(
            RocksDB db,
            ReadOptions readOptions,
            WriteOptions writeOptions,
            SortedFiles files,
            TaskId task,
            AtomicInteger newestClaim) {
        super(db, readOptions, task);
        this.db = db;
        this.writeOptions = writeOptions;
        this.files = files;
        this.newestClaim = newestClaim;
        synchronized (newestClaim) {
            claim = newestClaim.updateAndGet(last -> (last + 1) | 1);
        }
    }

    /** Stores committed changes and the position they lead to, all or nothing. False if the claim has lapsed. */
    public boolean apply(Changes changes, byte[] position) {
        byte[] encoded = BatchFormat.encode(prefixed(new byte[0]), changes, new Change(POSITION_KEY, position));
        try (WriteBatch batch = new WriteBatch(encoded)) {
            return write(batch);
        } catch (RocksDBException e) {
            throw new StateException("write local state", e);
        }
    }

    /** As {@link #apply}, and faster for a large batch. The caller may have to wait for the disk. */
    public boolean load(Changes changes, byte[] position) {
        try {
            if (files.suits(changes)) {
                return loadAsFile(changes, position);
            }
        } catch (RocksDBException | IOException e) {
            // A node gives up its slots when RocksDB refuses writes, so RocksDB must meet a full disk itself.
            LOG.debug("Could not load state as a file", e);
        }
        return apply(changes, position);
    }

    private boolean loadAsFile(Changes changes, byte[] position) throws RocksDBException, IOException {
        try (SortedFiles.Incoming file = files.create()) {
            file.write(prefixed(new byte[0]), changes, new Change(POSITION_KEY, position));
            try {
                return ifClaimed(file::ingest);
            } catch (RocksDBException e) {
                if (!SortedFiles.isOverlap(e)) {
                    throw e;
                }
                files.clearTheWay(); // Not under the lock, which a worker may be waiting for.
                return ifClaimed(file::ingest);
            }
        }
    }

    /** Removes everything, the position too. False if the claim has lapsed. */
    public boolean wipe() {
        KeyRange all = range();
        try (WriteBatch batch = new WriteBatch()) {
            batch.deleteRange(all.from(), all.to());
            return write(batch);
        } catch (RocksDBException e) {
            throw new StateException("remove local state", e);
        }
    }

    KeyRange range() {
        return KeyRange.prefixedBy(new ByteWriter().write(prefixed(new byte[0])));
    }

    public boolean isClaimed() {
        return newestClaim.get() == claim;
    }

    /** Ends the claim, so that a restore that still runs under it stops. */
    public void release() {
        synchronized (newestClaim) {
            newestClaim.compareAndSet(claim, claim + 1);
        }
    }

    private boolean write(WriteBatch batch) throws RocksDBException {
        return ifClaimed(() -> db.write(writeOptions, batch));
    }

    private interface Write {
        void run() throws RocksDBException;
    }

    private boolean ifClaimed(Write write) throws RocksDBException {
        synchronized (newestClaim) {
            if (!isClaimed()) {
                return false;
            }
            write.run();
            return true;
        }
    }
}
