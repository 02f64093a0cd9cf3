package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The package that this build has made, unpacked once, outside the checkout and in a path with spaces. */
final class Archive {
    private static Path home;

    private Archive() {}

    /** Its one top folder. */
    static synchronized Path home() {
        if (home == null) {
            try {
                home = unpack();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return home;
    }

    /** A copy of its own, to which no server has added an archive of classes. */
    static Path unpack() throws IOException {
        String version = Files.readString(Node.CHECKOUT.resolve("cli/target/classes/io/millrace/cli/version.txt"));
        String name = "millrace-" + version.strip();
        Path archive = Node.CHECKOUT.resolve("cli/target/" + name + ".tar.gz");
        if (!Files.exists(archive)) {
            throw Programs.missing("The package (run mvn verify, not mvn test)");
        }
        Path directory = Files.createTempDirectory("unpacked far away ");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Node.delete(directory)));
        Daemon.run(List.of("tar", "-xzf", archive.toString(), "-C", directory.toString()));
        assertThat(directory.toFile().list()).containsExactly(name);
        return directory.resolve(name);
    }
}
