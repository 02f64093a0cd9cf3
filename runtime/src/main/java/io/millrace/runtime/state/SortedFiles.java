package io.millrace.runtime.state;

import io.millrace.runtime.row.PackedPairs;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;
import org.rocksdb.Status;

/**
 * Writes a large batch as one of RocksDB's own files, which it takes over whole. That spares each key the memtable and
 * the flush. Thread-safe.
 */
final class SortedFiles {
    /**
     * When a batch becomes a file.
     *
     * @param leastBytes of its {@linkplain Changes#footprintBytes footprint}, since each file costs a few syncs
     * @param mostUnmerged files in the top level. RocksDB slows writes when compaction falls behind, but not this.
     */
    record Limits(long leastBytes, int mostUnmerged) {
        static final Limits USUAL = new Limits(4 << 20, 16);
    }

    private static final String NAME = "incoming-";

    private final RocksDB db;
    private final Options options;
    private final Path directory;
    private final Limits limits;
    private final AtomicLong made = new AtomicLong();

    /** Removes the files that a crash left. The directory must be on the database's file system. */
    SortedFiles(RocksDB db, Options options, Path directory, Limits limits) throws IOException {
        this.db = db;
        this.options = options;
        this.directory = directory;
        this.limits = limits;
        try (DirectoryStream<Path> left = Files.newDirectoryStream(directory, NAME + "*")) {
            for (Path file : left) {
                Files.deleteIfExists(file);
            }
        }
    }

    /** A batch that mostly deletes does not suit, because only a flush would mark its file for compaction. */
    boolean suits(Changes changes) throws RocksDBException {
        return changes.footprintBytes() >= limits.leastBytes()
                && changes.deletions() < changes.size() * Database.MOSTLY_DELETES
                && Integer.parseInt(db.getProperty("rocksdb.num-files-at-level0")) < limits.mostUnmerged();
    }

    /** Whether a file was refused because a memtable has keys in its range. */
    static boolean isOverlap(RocksDBException refusal) {
        return refusal.getStatus() != null && refusal.getStatus().getCode() == Status.Code.InvalidArgument;
    }

    /** Returns when all that is now in the memtables is on the disk. */
    void clearTheWay() throws RocksDBException {
        try (FlushOptions flush = new FlushOptions()) {
            db.flush(flush.setWaitForFlush(true).setAllowWriteStall(true));
        }
    }

    Incoming create() {
        return new Incoming(directory.resolve(NAME + made.incrementAndGet()));
    }

    /** One file on its way in. */
    final class Incoming implements AutoCloseable {
        private final Path path;

        private Incoming(Path path) {
            this.path = path;
        }

        /** Each key gets the prefix. The last must sort after all the others. */
        void write(byte[] prefix, Changes changes, Change last) throws RocksDBException {
            try (EnvOptions env = new EnvOptions();
                    SstFileWriter file = new SstFileWriter(env, options)) {
                file.open(path.toString());
                append(file, prefix, changes.pairs());
                append(file, prefix, Changes.of(List.of(last)).pairs());
                file.finish();
            }
        }

        private static void append(SstFileWriter file, byte[] prefix, PackedPairs pairs) throws RocksDBException {
            int[] order = KeyOrder.of(pairs);
            byte[] key = prefix.clone();
            byte[] value = {};
            for (int place = 0; place < order.length; place++) {
                pairs.prefetch(order, place);
                int pair = order[place];
                if (key.length != prefix.length + pairs.keyLength(pair)) {
                    key = Arrays.copyOf(prefix, prefix.length + pairs.keyLength(pair));
                }
                pairs.copyKey(pair, key, prefix.length);
                if (pairs.valueLength(pair) == PackedPairs.ABSENT) {
                    file.delete(key);
                } else {
                    value = value.length == pairs.valueLength(pair) ? value : new byte[pairs.valueLength(pair)];
                    pairs.copyValue(pair, value, 0);
                    file.put(key, value);
                }
            }
        }

        /**
         * All of it then counts as newer than what was there, and survives a crash together with that. It fails if it
         * {@linkplain #isOverlap overlaps} a memtable, since RocksDB would stop all writers to flush that.
         */
        void ingest() throws RocksDBException {
            try (IngestExternalFileOptions how = new IngestExternalFileOptions()) {
                db.ingestExternalFile(
                        List.of(path.toString()), how.setMoveFiles(true).setAllowBlockingFlush(false));
            }
        }

        @Override
        public void close() throws IOException {
            Files.deleteIfExists(path);
        }
    }
}
