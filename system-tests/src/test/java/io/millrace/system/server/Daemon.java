package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A process that can be signalled and started again. All its output goes to one file. */
final class Daemon implements AutoCloseable {
    private final ProcessBuilder builder;
    private final Path log;
    private volatile Process process;

    Daemon(List<String> command, Map<String, String> environment, Path log) {
        this.log = log;
        builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Runs a command to its end, which must be a success, and returns what it printed. */
    static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", command.get(0), output)
                    .isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void start() {
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Fails at once, also within {@link Eventually}. */
    void requireAlive() {
        if (!isAlive()) {
            throw new IllegalStateException("a process ended by itself; see " + log);
        }
    }

    void signal(String name) {
        run(List.of("sh", "-c", "kill -s " + name + " " + pid()));
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
    }
}
