package io.millrace.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.client.Failure;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A process that does not outlive the harness. Its standard error goes to a log file. */
public final class Child implements AutoCloseable {
    private static final int STOP_SECONDS = 30;

    private final String name;
    private final Path log;
    private final Process process;

    public Child(String name, ProcessBuilder command, Path log) throws IOException {
        this.name = name;
        this.log = log;
        this.process = command.redirectError(log.toFile()).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    /** The command that runs a class of the harness in a JVM of its own. */
    public static ProcessBuilder java(Class<?> main, String... arguments) {
        return java(List.of("-cp", System.getProperty("java.class.path")), main.getName(), arguments);
    }

    public static ProcessBuilder java(List<String> flags, String main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+ExitOnOutOfMemoryError",
                "-Xmx1g")); // What Millrace gets by default: half of its 2 GB budget.
        // From the launcher, so that no ratio comes of a better tuned JVM.
        command.addAll(Pattern.compile(" ")
                .splitAsStream(System.getProperty("millrace.peer.flags", ""))
                .filter(flag -> !flag.isEmpty())
                .toList());
        command.addAll(flags);
        command.add(main);
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** Waits for a line of output with the prefix, and returns the rest of it. */
    public String await(String prefix) throws IOException {
        for (String line = readLine(); ; line = readLine()) {
            if (line.startsWith(prefix)) {
                return line.substring(prefix.length());
            }
        }
    }

    public void tell(String line) throws IOException {
        Writer input = process.outputWriter(UTF_8);
        input.write(line + "\n");
        input.flush();
    }

    public Duration cpuTime() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO);
    }

    /** A number from Linux's account of the process, such as {@code Threads}. */
    public long status(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow(() -> new IOException(name + " has no " + field));
    }

    /** The most that it has had resident. 0 if it has ended, or if this is not Linux. */
    public long peakKibibytes() {
        try {
            return status("VmHWM");
        } catch (IOException e) {
            return 0;
        }
    }

    /** SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public void checkAlive() {
        if (!process.isAlive()) {
            throw ended();
        }
    }

    private String readLine() throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        if (line == null) {
            throw ended();
        }
        return line;
    }

    private Failure ended() {
        return new Failure(name + " has ended. See " + log);
    }

    @Override
    public void close() {
        process.toHandle().destroy();
        process.onExit()
                .completeOnTimeout(process, STOP_SECONDS, TimeUnit.SECONDS)
                .join();
        kill();
    }
}
