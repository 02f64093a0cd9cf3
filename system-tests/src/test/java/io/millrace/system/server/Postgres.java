package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real PostgreSQL on loopback, whose changes can be captured. */
final class Postgres implements AutoCloseable {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    final int port;
    private final Path programs =
            Path.of(run(List.of(Programs.require("pg_config").toString(), "--bindir"), "")
                    .strip());
    private final Path data;

    Postgres(int port) throws IOException {
        this.port = port;
        if (!Files.isExecutable(programs.resolve("initdb"))) {
            throw Programs.missing("PostgreSQL's server");
        }
        data = Files.createTempDirectory("millrace-postgres-");
        if (ROOT) {
            run(List.of("chown", "postgres", data.toString()), "");
        }
        administer("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync");
        administer(
                "pg_ctl",
                "start",
                "--log=" + data.resolve("log"),
                "--options=-h 127.0.0.1 -k '' -p " + port + " -c wal_level=logical -c fsync=off -c timezone=UTC");
    }

    /** The server refuses to run as root. */
    private void administer(String program, String... arguments) {
        run(
                Stream.of(
                                ROOT ? List.of("runuser", "-u", "postgres", "--") : List.<String>of(),
                                List.of(programs.resolve(program).toString(), "--pgdata=" + data),
                                List.of(arguments))
                        .flatMap(List::stream)
                        .toList(),
                "");
    }

    /** The rows that a script gives, with a bar between values. */
    List<String> sql(String script) {
        return run(
                        List.of(
                                programs.resolve("psql").toString(),
                                "-XqAt",
                                "-Pnull=null",
                                "-vON_ERROR_STOP=1",
                                "-h127.0.0.1",
                                "-p" + port,
                                "-Upostgres"),
                        "\\encoding UTF8\n" + script)
                .lines()
                .toList();
    }

    private static String run(List<String> command, String input) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            try (Writer in = process.outputWriter(UTF_8)) {
                in.write(input);
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s said: %s", command, output)
                    .isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        administer("pg_ctl", "stop", "--mode=immediate");
        Node.delete(data);
    }
}
