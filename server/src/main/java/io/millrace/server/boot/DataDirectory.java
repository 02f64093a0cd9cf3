package io.millrace.server.boot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A node's directory on disk, held by one process at a time. The operating system frees the lock however the
 * process ends.
 *
 * <pre>
 * lock              held while open
 * node.properties   format version and node id
 * backup/ kafka/ state/
 * </pre>
 */
public final class DataDirectory implements AutoCloseable {
    private static final int FORMAT_VERSION = 1;
    private static final String NODE_FILE = "node.properties";

    /** On POSIX, closing any channel to a file drops the process's lock on it, so never open a second one. */
    private static final Set<Path> OPEN_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final FileChannel lock;
    private final UUID nodeId;

    private DataDirectory(Path root, FileChannel lock, UUID nodeId) {
        this.root = root;
        this.lock = lock;
        this.nodeId = nodeId;
    }

    /**
     * Creates the directory if need be, and locks it.
     *
     * @throws StartupException if it is in use, unwritable, damaged, or written by a newer version
     */
    public static DataDirectory open(Path path) {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(path);
            }
            Path root = path.toRealPath();
            if (!OPEN_IN_THIS_PROCESS.add(root)) {
                throw inUse(root);
            }
            try {
                return lock(root);
            } catch (IOException | RuntimeException e) {
                OPEN_IN_THIS_PROCESS.remove(root);
                throw e;
            }
        } catch (IOException e) {
            throw new StartupException(
                    "Cannot write to the data directory " + path.toAbsolutePath() + ": " + FileProblem.describe(e), e);
        }
    }

    private static DataDirectory lock(Path root) throws IOException {
        FileChannel channel = FileChannel.open(root.resolve("lock"), CREATE, WRITE);
        try {
            if (channel.tryLock() == null) {
                throw inUse(root);
            }
            Path nodeFile = root.resolve(NODE_FILE);
            if (Files.notExists(nodeFile)) {
                writeNodeFile(nodeFile);
            }
            return new DataDirectory(root, channel, readNodeId(nodeFile));
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    private static StartupException inUse(Path root) {
        return new StartupException("The data directory " + root
                + " is in use by another Millrace process. Stop it, or choose another with --data-dir.");
    }

    private static void writeNodeFile(Path file) throws IOException {
        Path draft = file.resolveSibling(NODE_FILE + ".tmp");
        String text = "format.version=" + FORMAT_VERSION + "\nnode.id=" + UUID.randomUUID() + "\n";
        Files.writeString(draft, text, ISO_8859_1, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        Files.move(draft, file, ATOMIC_MOVE);
    }

    private static UUID readNodeId(Path file) throws IOException {
        try (Reader reader = Files.newBufferedReader(file, ISO_8859_1)) {
            Properties node = new Properties();
            node.load(reader);
            int version = Integer.parseInt(node.getProperty("format.version", ""));
            if (version > FORMAT_VERSION) {
                throw new StartupException("The data directory " + file.getParent() + " has format " + version
                        + ", but this Millrace reads only up to format " + FORMAT_VERSION + ". Use a newer Millrace.");
            }
            return UUID.fromString(node.getProperty("node.id", ""));
        } catch (IllegalArgumentException e) {
            throw new StartupException(file + " is damaged: it needs a format.version and a node.id.", e);
        }
    }

    /** The same for as long as the directory exists. */
    public UUID nodeId() {
        return nodeId;
    }

    public Path root() {
        return root;
    }

    /** Where the embedded broker keeps its topics. Like the other sub-paths, it is created by its user. */
    public Path kafka() {
        return root.resolve("kafka");
    }

    public Path state() {
        return root.resolve("state");
    }

    /** Local state is only a copy of what Kafka has. */
    public void discardState() {
        if (Files.exists(state())) {
            try {
                TemporaryDirectory.deleteTree(state());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** For the copy of the command topic. */
    public Path backup() {
        return root.resolve("backup");
    }

    @Override
    public synchronized void close() {
        if (!lock.isOpen()) {
            return;
        }
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            OPEN_IN_THIS_PROCESS.remove(root);
        }
    }
}
