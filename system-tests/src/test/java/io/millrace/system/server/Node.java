package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.Millrace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@code bin/millrace server} process on free ports. */
final class Node implements AutoCloseable {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern BANNER = Pattern.compile("listening on (\\S+)\\s+Kafka +(\\S+)[^$]*Shell");

    private final Path home;
    private final Path dataDir;
    private final List<String> flags;
    private Process process;
    private Path output;
    private Api api;
    private Kafka kafka;

    private Node(Path home, Path dataDir, String... flags) {
        this.home = home;
        this.dataDir = dataDir;
        this.flags = List.of(flags);
        launch();
    }

    /** Without waiting for it. Later flags win over the usual ones. */
    static Node launch(Path dataDir, String... flags) {
        return new Node(CHECKOUT, dataDir, flags);
    }

    /** From the unpacked {@link Archive}. */
    static Node startPackaged(Path home, Path dataDir, String... flags) {
        return new Node(home, dataDir, flags).awaitHealth();
    }

    static Node start(Path dataDir, String... flags) {
        return launch(dataDir, flags).awaitHealth();
    }

    /** See {@link SharedNode}. */
    static Node shared() {
        return SharedNode.get();
    }

    private void launch() {
        List<String> command = new ArrayList<>(
                List.of(home.resolve("bin/millrace").toString(), "server", "--data-dir", dataDir.toString()));
        command.addAll(flags.contains("--memory") ? List.of() : List.of("--memory", "1g", "--workers", "2"));
        command.addAll(List.of("-D", "millrace.port=0", "-D", "millrace.kafka.port=0"));
        command.addAll(flags);
        try {
            output = Files.createTempFile(CHECKOUT.resolve("system-tests/target"), "node-", ".log");
            ProcessBuilder builder =
                    new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
            // These processes end before the optimising compiler would repay the cores that it takes.
            builder.environment().put("MILLRACE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Node awaitBanner() {
        Eventually.holds(() -> {
            if (!process.isAlive()) {
                throw new IllegalStateException("the server ended: " + output());
            }
            assertThat(output()).containsPattern(BANNER);
        });
        Matcher banner = BANNER.matcher(output());
        assertThat(banner.find()).isTrue();
        api = new Api(banner.group(1));
        kafka = new Kafka(banner.group(2));
        return this;
    }

    Node awaitHealth() {
        try {
            awaitBanner();
            Eventually.holds(() -> assertThat(
                            api.get("/healthcheck").json().path("isHealthy").asBoolean())
                    .as("health; the server said: %s", output())
                    .isTrue());
            return this;
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** Call once it has ended. */
    void restart() {
        launch();
        awaitHealth();
    }

    Api api() {
        return api;
    }

    /** Runs a script as {@code millrace shell -f} does. */
    void run(Path script) {
        millrace("shell", api.url(), "-f", script.toString());
    }

    void load(String name, Path file) {
        millrace("load", "--server", api.url(), name, file.toString());
    }

    private static void millrace(String... arguments) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        assertThat(Millrace.run(writer, writer, arguments)).as(output::toString).isZero();
    }

    Kafka kafka() {
        return kafka;
    }

    /** As psql takes it. */
    String pgUrl() {
        return output().replaceFirst("(?s).*psql (\\S+).*", "$1");
    }

    long pid() {
        return process.pid();
    }

    Path dataDir() {
        return dataDir;
    }

    /** Standard output and standard error of the latest process. */
    String output() {
        try {
            return new String(Files.readAllBytes(output), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int awaitExit() {
        return process.onExit()
                .orTimeout(Eventually.LIMIT.toSeconds(), TimeUnit.SECONDS)
                .join()
                .exitValue();
    }

    /** SIGTERM. */
    void stop() {
        process.destroy();
        awaitExit();
    }

    /** SIGKILL. */
    void kill() {
        if (kafka != null) {
            kafka.close();
        }
        process.destroyForcibly();
        awaitExit();
    }

    @Override
    public void close() {
        kill();
    }

    static void delete(Path directory) {
        if (Files.exists(directory)) {
            try (Stream<Path> tree = Files.walk(directory)) {
                for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
