package io.millrace.runtime.state;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.Env;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksMemEnv;

/** The real RocksDB on a file system in memory. Whatever was not flushed when the database closes is lost. */
public final class SimulatedDisk implements AutoCloseable {
    public static final Path DIRECTORY = Path.of("target", "simulation").toAbsolutePath();

    static {
        try {
            NativeLibrary.load(Files.createDirectories(DIRECTORY));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final Env files = new RocksMemEnv(Env.getDefault());

    public Database open(long memoryBytes, String clusterIdentity) {
        return new Database(
                DIRECTORY,
                memoryBytes,
                clusterIdentity,
                options -> options.setEnv(files)
                        .setAvoidFlushDuringShutdown(true)
                        // These only save the time of starting threads.
                        .setMaxFileOpeningThreads(1)
                        .setStatsDumpPeriodSec(0)
                        .setStatsPersistPeriodSec(0),
                // Batches go both ways, and no background thread decides which.
                new SortedFiles.Limits(400, Integer.MAX_VALUE));
    }

    /** Waits for the end, so that a seed decides what survives. */
    public static void flush(Database database) {
        try (FlushOptions options = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
            database.db.flush(options);
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        files.close();
    }
}
