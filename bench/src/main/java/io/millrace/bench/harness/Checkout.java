package io.millrace.bench.harness;

import io.millrace.client.Failure;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The source tree that is being measured. */
public record Checkout(Path root) {
    /** A command line for the real launcher. */
    public ProcessBuilder millrace(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(root.resolve("bin/millrace").toString()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** Builds the example extension, and returns the directory of its jar. */
    public Path exampleExtension() throws IOException {
        Path classes = scratch("extension-classes");
        Path jar = Files.createDirectories(scratch("extensions")).resolve("example.jar");
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", classes.toString()));
        try (Stream<Path> files = Files.walk(root.resolve("examples/extension/src/main/java"))) {
            files.filter(Files::isRegularFile).forEach(source -> arguments.add(source.toString()));
        }
        run("javac", arguments.toArray(String[]::new));
        run("jar", "cf", jar.toString(), "-C", classes.toString(), ".");
        return scratch("extensions");
    }

    /** Builds a Maven project that is not one of the modules, unless it is current, and returns its class path. */
    public String build(String directory) throws IOException, InterruptedException {
        Path project = root.resolve(directory);
        Path libraries = project.resolve("target/classpath");
        if (!isCurrent(project, libraries)) {
            System.err.println("Building " + directory);
            Path log = scratch("maven.log");
            Process maven = new ProcessBuilder("mvn", "--batch-mode", "compiler:compile", "dependency:build-classpath")
                    .directory(project.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            if (maven.waitFor() != 0) {
                throw new Failure("Cannot build " + directory + ". See " + log);
            }
        }
        return project.resolve("target/classes") + File.pathSeparator + Files.readString(libraries);
    }

    /** The list of libraries is the last thing that a build writes. */
    private static boolean isCurrent(Path project, Path libraries) throws IOException {
        long builtMillis = libraries.toFile().lastModified(); // 0 if it is missing.
        try (Stream<Path> sources = Files.walk(project.resolve("src"))) {
            return Stream.concat(sources, Stream.of(project.resolve("pom.xml")))
                            .allMatch(source -> source.toFile().lastModified() < builtMillis)
                    && Stream.of(Files.readString(libraries).split(File.pathSeparator))
                            .allMatch(jar -> Files.exists(Path.of(jar)));
        }
    }

    private static void run(String tool, String... arguments) throws IOException {
        if (ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments) != 0) {
            throw new IOException(tool + " failed");
        }
    }

    /** A place for data and logs, which {@code mvn clean} removes. */
    public Path scratch(String name) throws IOException {
        return Files.createDirectories(root.resolve("bench/target/run")).resolve(name);
    }
}
