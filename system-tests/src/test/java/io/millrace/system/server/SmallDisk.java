package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A file system that can really fill up. It is a tmpfs in a mount namespace of its own, which needs no privilege. */
final class SmallDisk implements AutoCloseable {
    private final Path directory;
    private final Daemon holder;
    private final boolean inUserNamespace;

    SmallDisk(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
        Programs.require("nsenter");
        Daemon unprivileged = mount("-Urm");
        inUserNamespace = unprivileged.isAlive();
        holder = inUserNamespace ? unprivileged : mount("-m"); // Where those are forbidden, root can do without.
        if (!holder.isAlive()) {
            throw Programs.missing(
                    "Support for user namespaces (" + unprivileged.output().strip() + ")");
        }
    }

    /** The process ends at once if it cannot, and otherwise with its standard input, so with this JVM at the latest. */
    private Daemon mount(String namespaces) {
        String script = "mount -t tmpfs -o size=512m disk \"$0\" && echo mounted && exec cat";
        Daemon process = new Daemon(
                List.of(Programs.require("unshare").toString(), namespaces, "sh", "-c", script, directory.toString()),
                Map.of(),
                directory.resolveSibling(directory.getFileName() + namespaces + ".log"));
        Eventually.holds(() -> assertThat(!process.isAlive() || process.output().contains("mounted"))
                .isTrue());
        return process;
    }

    /** A command line that runs with this disk as its working directory. */
    List<String> enter(String... command) {
        String line =
                "nsenter -t " + holder.pid() + (inUserNamespace ? " -U" : "") + " -m --preserve-credentials env -C";
        return Stream.of(Stream.of(line.split(" ")), Stream.of(directory.toString()), Stream.of(command))
                .flatMap(words -> words)
                .toList();
    }

    void fill() {
        assertThat(Daemon.run(enter("sh", "-c", "LC_ALL=C cat /dev/zero >>filler || true")))
                .contains("No space left");
    }

    void free() {
        remove("filler");
    }

    void remove(String path) {
        Daemon.run(enter("rm", "-rf", path));
    }

    @Override
    public void close() {
        holder.close();
    }
}
