package io.millrace.runtime.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.runtime.row.ByteReader;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.RowCodec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.Range;
import org.rocksdb.ReadOptions;
import org.rocksdb.ReadTier;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.RocksObject;
import org.rocksdb.SizeApproximationFlag;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.TablePropertiesCollectorFactory;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteBufferManager;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's one RocksDB. It holds only committed data, keyed by task, in one column family and under one memory
 * limit. It has no write-ahead log: after a crash it is merely behind, and the changelogs supply the rest.
 * Thread-safe.
 */
public final class Database implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Database.class);
    private static final int FORMAT_VERSION = 1;
    static final double MOSTLY_DELETES = 0.5;
    private static final long WORTH_RECLAIMING_BYTES = 8 << 20;
    /** Sorts before every task. Its value names the format and the cluster. */
    private static final byte[] OWNER_KEY = {0};

    private final Deque<RocksObject> resources = new ArrayDeque<>();
    private final Map<TaskId, AtomicInteger> claims = new ConcurrentHashMap<>();
    private final ReadOptions readOptions;
    private final ReadOptions memoryOnly;
    private final WriteOptions writeOptions;
    private final SortedFiles files;
    final RocksDB db;

    /** State that was written for another cluster or in another format, or is damaged, is only a copy, and is thrown away. */
    public Database(Path directory, long memoryBytes, String clusterIdentity) {
        this(directory, memoryBytes, clusterIdentity, options -> options, SortedFiles.Limits.USUAL);
    }

    /** {@code placement} may put the files on another file system. */
    Database(
            Path directory,
            long memoryBytes,
            String clusterIdentity,
            UnaryOperator<Options> placement,
            SortedFiles.Limits limits) {
        try {
            Files.createDirectories(directory);
            NativeLibrary.load(directory);
            readOptions = own(new ReadOptions());
            memoryOnly = own(new ReadOptions().setReadTier(ReadTier.BLOCK_CACHE_TIER));
            writeOptions = own(new WriteOptions().setDisableWAL(true).setMemtableInsertHintPerBatch(true));
            Options options = placement.apply(options(memoryBytes));
            db = own(open(options, directory.resolve("rocksdb").toString()));
            files = new SortedFiles(db, options, directory, limits);
            byte[] owner = (FORMAT_VERSION + " " + clusterIdentity).getBytes(UTF_8);
            if (!Arrays.equals(owner, db.get(OWNER_KEY))) {
                db.deleteRange(writeOptions, OWNER_KEY, new byte[] {(byte) 0xFF});
                db.put(writeOptions, OWNER_KEY, owner);
            }
        } catch (RocksDBException | IOException e) {
            resources.forEach(RocksObject::close);
            throw new StateException("open the local state in " + directory, e);
        }
    }

    /** Gets a part of the opening done beforehand. A failure is left for that to report. */
    public static void unpack(Path directory) {
        try {
            NativeLibrary.load(Files.createDirectories(directory));
        } catch (IOException | RuntimeException | LinkageError e) {
            LOG.debug("Could not load RocksDB early", e);
        }
    }

    private static RocksDB open(Options options, String path) throws RocksDBException {
        try {
            return RocksDB.open(options, path);
        } catch (RocksDBException e) {
            if (e.getStatus() == null || e.getStatus().getCode() != Status.Code.Corruption) {
                throw e;
            }
            LOG.warn("The local state in {} is damaged, and will be rebuilt from Kafka: {}", path, e.getMessage());
            RocksDB.destroyDB(path, options);
            return RocksDB.open(options, path);
        }
    }

    private Options options(long memoryBytes) {
        // Not a strict limit, since a full strict cache fails reads. Memtables are charged to it, up to half.
        LRUCache cache = own(new LRUCache(memoryBytes, -1, false, 0.2));
        BlockBasedTableConfig tables = new BlockBasedTableConfig()
                .setBlockCache(cache)
                .setFilterPolicy(own(new BloomFilter(10)))
                // In pieces, or with more state than memory each lookup would load a whole file's index and filter.
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setPartitionFilters(true)
                .setCacheIndexAndFilterBlocks(true)
                .setPinL0FilterAndIndexBlocksInCache(true);
        // A search for a key's place then starts from the last key's, and not from the top. Java has no setter for it.
        Properties hinted = new Properties();
        hinted.setProperty("memtable_insert_with_hint_prefix_extractor", "capped:1");
        Options options = own(
                new Options(own(new DBOptions()), own(ColumnFamilyOptions.getColumnFamilyOptionsFromProps(hinted))));
        // Otherwise a file of deletes, such as expired windows leave, would wait for more writes before it frees
        // anything.
        options.setTablePropertiesCollectorFactory(List.of(
                own(TablePropertiesCollectorFactory.NewCompactOnDeletionCollectorFactory(0, 0, MOSTLY_DELETES))));
        return options.setCreateIfMissing(true)
                .setAtomicFlush(true)
                .setTableFormatConfig(tables)
                .setWriteBufferManager(own(new WriteBufferManager(memoryBytes / 2, cache)))
                .setWriteBufferSize(Math.min(64L << 20, memoryBytes / 8))
                .setMaxWriteBufferNumber(4)
                .setLevel0FileNumCompactionTrigger(8)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(3);
    }

    private <T extends RocksObject> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Makes the caller the task's only writer. */
    public TaskState claim(TaskId task) {
        AtomicInteger newest = claims.computeIfAbsent(task, unused -> new AtomicInteger());
        return new TaskState(db, readOptions, writeOptions, files, task, newest);
    }

    /** Like {@link #claim}, but null if another claim holds. */
    public @Nullable TaskState claimIfFree(TaskId task) {
        AtomicInteger newest = claims.computeIfAbsent(task, unused -> new AtomicInteger());
        synchronized (newest) {
            return newest.get() % 2 == 0 ? new TaskState(db, readOptions, writeOptions, files, task, newest) : null;
        }
    }

    /** A task's state as it is at each read. */
    public DiskView view(TaskId task) {
        return new DiskView(db, readOptions, task);
    }

    /** The queries that have any state here. */
    public Set<Integer> queries() {
        Set<Integer> queries = new HashSet<>();
        try (RocksIterator entries = db.newIterator(readOptions)) {
            entries.seek(new byte[] {1});
            while (entries.isValid()) {
                int query = TaskId.read(new ByteReader().reset(entries.key())).query();
                queries.add(query);
                entries.seek(range(query).to());
            }
        }
        return queries;
    }

    /** Removes the state of all of a query's tasks, and ends the claims on them. */
    public void drop(int query) {
        for (TaskId task : List.copyOf(claims.keySet())) {
            if (task.query() == query) {
                claim(task);
                claims.remove(task);
            }
        }
        try {
            db.deleteRange(writeOptions, range(query).from(), range(query).to());
        } catch (RocksDBException e) {
            throw new StateException("remove local state", e);
        }
        reclaim(range(query));
    }

    /** Removes a task's state, unless a claim on it holds. */
    public boolean dropIfFree(TaskId task) {
        TaskState state = claimIfFree(task);
        if (state == null) {
            return false;
        }
        try {
            if (!state.wipe()) {
                return false;
            }
        } finally {
            state.release();
        }
        reclaim(state.range());
        return true;
    }

    /** Frees the disk that deleted keys take. A quiet database would never get round to it. */
    private void reclaim(KeyRange deleted) {
        try {
            if (approximateBytes(deleted, SizeApproximationFlag.INCLUDE_FILES) >= WORTH_RECLAIMING_BYTES) {
                db.compactRange(deleted.from(), deleted.to());
            }
        } catch (RocksDBException e) {
            throw new StateException("compact local state", e);
        }
    }

    /** What a task's state takes, in files and in memtables. Old values count until they are compacted away. */
    public long approximateBytes(TaskId task) {
        return approximateBytes(
                KeyRange.prefixedBy(task.write(new ByteWriter())),
                SizeApproximationFlag.INCLUDE_FILES,
                SizeApproximationFlag.INCLUDE_MEMTABLES);
    }

    private long approximateBytes(KeyRange keys, SizeApproximationFlag... where) {
        try (Slice from = new Slice(keys.from());
                Slice to = new Slice(keys.to())) {
            return db.getApproximateSizes(List.of(new Range(from, to)), where)[0];
        }
    }

    private static KeyRange range(int query) {
        return KeyRange.prefixedBy(RowCodec.writeLong(query, new ByteWriter()));
    }

    /** A task's state as it is now, for a thread that may not wait: a read that needs the disk fails instead. */
    public DiskView inMemory(TaskId task) {
        return new DiskView(db, memoryOnly, task);
    }

    /** False while RocksDB refuses writes because the disk is full or broken. It does not wait out a stall. */
    public boolean takesWrites() {
        try (WriteBatch nothing = new WriteBatch();
                WriteOptions atOnce = new WriteOptions(writeOptions).setNoSlowdown(true)) {
            db.write(atOnce, nothing);
            return true;
        } catch (RocksDBException e) {
            return e.getStatus() != null && e.getStatus().getCode() == Status.Code.Incomplete;
        }
    }

    public Snapshot snapshot() {
        return new Snapshot();
    }

    public DatabaseUsage usage() {
        return new DatabaseUsage(
                property("block-cache-usage"),
                property("block-cache-capacity"),
                property("size-all-mem-tables"),
                property("total-sst-files-size"),
                property("estimate-pending-compaction-bytes"),
                property("is-write-stopped") + property("actual-delayed-write-rate") > 0);
    }

    /** The size of the memtable that is being filled. */
    public long unflushedBytes() {
        return property("cur-size-active-mem-table");
    }

    private long property(String name) {
        try {
            return db.getLongProperty("rocksdb." + name);
        } catch (RocksDBException e) {
            throw new StateException("measure local state", e);
        }
    }

    /** Starts writing the memtable to disk, which bounds what a crash leaves to replay. */
    public void flush() {
        try (FlushOptions options = new FlushOptions().setWaitForFlush(false).setAllowWriteStall(true)) {
            db.flush(options);
        } catch (RocksDBException e) {
            throw new StateException("flush local state", e);
        }
    }

    /** Flushes too. No other thread may use the database or a view of it any more. */
    @Override
    public void close() {
        resources.forEach(RocksObject::close);
    }

    /** All tasks' state at one moment. */
    public final class Snapshot implements AutoCloseable {
        private final org.rocksdb.Snapshot moment = db.getSnapshot();
        private final ReadOptions options = new ReadOptions().setSnapshot(moment);

        private Snapshot() {}

        public DiskView of(TaskId task) {
            return new DiskView(db, options, task);
        }

        @Override
        public void close() {
            options.close();
            db.releaseSnapshot(moment);
        }
    }
}
