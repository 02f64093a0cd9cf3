package io.millrace.bench.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.client.Failure;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real PostgreSQL on loopback, with room to cache the whole table. Its programs are found by {@code pg_config}. */
final class Postgres implements AutoCloseable {
    private final TemporaryDirectory data = new TemporaryDirectory(Path.of(System.getProperty("java.io.tmpdir")));
    private final Path programs =
            Path.of(run(List.of("pg_config", "--bindir"), "").strip());
    final int port;

    Postgres() throws IOException, InterruptedException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probe.getLocalPort();
        }
        if (isRoot()) {
            run(List.of("chown", "postgres", data.path().toString()), "");
        }
        administer("initdb", "--auth=trust", "--username=postgres", "--no-sync");
        administer(
                "pg_ctl",
                "start",
                "--log=" + data.path().resolve("log"),
                "--options=-h 127.0.0.1 -k '' -p " + port + " -c shared_buffers=512MB -c work_mem=64MB");
    }

    private static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    /** The server refuses to run as root. */
    private void administer(String program, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(isRoot() ? List.of("runuser", "-u", "postgres", "--") : List.of());
        command.add(programs.resolve(program).toString());
        command.add("--pgdata=" + data.path());
        command.addAll(List.of(arguments));
        run(command, "");
    }

    /** What psql prints for a script: rows only, their values between commas. */
    String psql(String script) throws IOException, InterruptedException {
        return run(
                List.of(
                        programs.resolve("psql").toString(),
                        "-XqAt",
                        "-F,",
                        "-vON_ERROR_STOP=1",
                        "-h127.0.0.1",
                        "-p" + port,
                        "-Upostgres"),
                script);
    }

    String pgbench(String... arguments) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(programs.resolve("pgbench").toString()));
        command.addAll(List.of(arguments));
        return run(command, "");
    }

    private static String run(List<String> command, String input) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (var toProcess = process.outputWriter(UTF_8)) {
            toProcess.write(input);
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new Failure(String.join(" ", command) + " failed: " + output);
        }
        return output;
    }

    @Override
    public void close() throws IOException {
        try (data) {
            administer("pg_ctl", "stop", "--mode=immediate");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
