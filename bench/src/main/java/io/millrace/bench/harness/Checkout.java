package io.millrace.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The source tree that is being measured. */
public record Checkout(Path root) {
    /** A command line for the real launcher. */
    public ProcessBuilder millrace(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(root.resolve("bin/millrace").toString()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** A place for data and logs, which {@code mvn clean} removes. */
    public Path scratch(String name) throws IOException {
        return Files.createDirectories(root.resolve("bench/target/run")).resolve(name);
    }
}
