package io.millrace.system;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds the outside programs that some tests need. {@code .ci/run} installs them. */
public final class Programs {
    private Programs() {}

    /** The program on the PATH. Without it the test is skipped, or under {@code CI=true} fails. */
    public static Path require(String name) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst()
                .orElseThrow(() -> missing(name));
    }

    /** For what is not looked for on the PATH: what to throw to end the test as {@link #require} does. */
    public static RuntimeException missing(String what) {
        return "true".equals(System.getenv("CI"))
                ? new IllegalStateException(what + " is not installed, and CI may skip no test")
                : new TestAbortedException(what + " is not installed");
    }
}
