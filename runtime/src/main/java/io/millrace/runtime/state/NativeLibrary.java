package io.millrace.runtime.state;

import java.io.IOException;
import java.nio.file.Path;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/** Loads RocksDB's native code. */
final class NativeLibrary {
    private NativeLibrary() {}

    /**
     * Unpacks it under one name in the node's own directory. By default it goes to a new temporary file, which every
     * killed process would leave behind.
     */
    static synchronized void load(Path directory) throws IOException {
        NativeLibraryLoader.getInstance().loadLibrary(directory.toString());
        RocksDB.loadLibrary();
    }
}
