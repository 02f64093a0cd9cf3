package io.millrace.system.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.Millrace;
import io.millrace.sql.SqlSplitter;
import io.millrace.system.Programs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Types one page's examples, in a directory of its own. The usual ports lead to the shared node, until the page starts
 * a server, and from then on to free ports.
 */
final class Newcomer implements AutoCloseable {
    private static final String OUTSIDE_KAFKA = "kafka:9092";
    private static final Pattern ADDRESS =
            Pattern.compile(OUTSIDE_KAFKA + "|(?<=localhost:|127\\.0\\.0\\.1:|port[ =])\\d{4,5}");
    private static final Pattern STARTS_SERVER = Pattern.compile("(?m)^[^#]*millrace (server|kafka)\\b(?! --help)");
    private static final Pattern IN_BACKGROUND =
            Pattern.compile("(?m)^(\\S*millrace (?:server|kafka)\\b.*) &( +#.*)?$");
    private static final Pattern ENDLESS = Pattern.compile("(?is)(?!.*\\bLIMIT\\b)(SELECT|WITH)\\b.*\\bEMIT\\b.*");
    private static final Pattern OF_SESSION = Pattern.compile("(?is)(UN)?(SET|DEFINE)\\b.*");

    private final Path home;
    private final Node shared = Node.shared();
    private final Map<String, Integer> sharedPorts = Map.of(
            "8088", URI.create(shared.api().url()).getPort(),
            "5488", URI.create(shared.pgUrl()).getPort(),
            "9092", URI.create("//" + shared.kafka().address()).getPort());
    private final Map<String, Integer> ownPorts = new HashMap<>();
    private final StringBuilder session = new StringBuilder();
    private boolean hasOwnServer;
    private String serviceId = "";

    /** The options are lines of a {@code .curlrc}. */
    Newcomer(String... curlOptions) throws IOException {
        home = Files.createTempDirectory("newcomer");
        Files.createSymbolicLink(home.resolve("examples"), Node.CHECKOUT.resolve("examples"));
        Files.createSymbolicLink(home.resolve("bin"), Node.CHECKOUT.resolve("system-tests/manual"));
        Files.writeString(
                home.resolve(".curlrc"), "--silent\n--show-error\n--noproxy *\n" + String.join("\n", curlOptions));
    }

    void follow(Example example) {
        if (example.directive().equals("eventually")) {
            Eventually.holds(() -> followOnce(example));
        } else {
            followOnce(example);
        }
    }

    private void followOnce(Example example) {
        hasOwnServer |= STARTS_SERVER.matcher(example.code()).find();
        if (example.code().contains(OUTSIDE_KAFKA) && serviceId.isEmpty()) {
            serviceId = UUID.randomUUID().toString(); // Or its server would join the shared node's cluster.
        }
        Tool result;
        if (example.directive().equals("input of")) {
            result = bash(example.argument() + " <<'END_OF_EXAMPLE'\n" + example.code() + "END_OF_EXAMPLE");
        } else {
            result = example.isSql() ? sql(example.code()) : bash(example.code());
        }
        String story = example.place() + "\n" + example.code() + "printed\n" + result.output();
        if (!example.language().equals("console")) { // A transcript may be of a failure.
            assertThat(result.exitCode()).as("%s", story).isZero();
        }
        if (example.output() == null) {
            assertThat(result.output()).as("%s", story).doesNotContain("\"error_code\"");
        } else {
            assertThat(result.output().replaceAll("(?m) +$", "").strip())
                    .as("%s", story)
                    .matches(pattern(local(example.output()).strip()));
        }
    }

    /** Three dots stand for any part of a line, or alone on theirs for any lines. */
    private static String pattern(String output) {
        return output.lines()
                .map(line ->
                        line.equals("...") ? "(?s:.*)" : Pattern.quote(line).replace("...", "\\E.*\\Q"))
                .collect(joining("\n"));
    }

    private Tool bash(String script) {
        Stream.of("curl", "kcat", "openssl", "psql").filter(script::contains).forEach(Programs::require);
        String prologue = """
                cd "$1"
                export HOME=$PWD PATH=$PWD/bin:$PATH MILLRACE_URL=%s MILLRACE_SERVICE_ID=%s
                export MILLRACE_PORT=%d MILLRACE_PG_PORT=%d MILLRACE_KAFKA_PORT=%d
                """.formatted(url(), serviceId, port("8088"), port("5488"), port("9092"));
        // The stand-in for the launcher returns once a server is up, so the next line need not race it.
        String typed = IN_BACKGROUND.matcher(local(script)).replaceAll("IN_BACKGROUND=1 $1");
        return Tool.run("bash", "-e", "-o", "pipefail", "-c", prologue + typed, "bash", home.toString());
    }

    /** As at the shell's prompt, where a query with no end is stopped once it has started. */
    private Tool sql(String script) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        for (SqlSplitter.Piece piece : SqlSplitter.split(script).statements()) {
            String statement = piece.text();
            if (ENDLESS.matcher(statement).matches()) {
                try (Api.Feed rows = new Api(url()).push(statement, Api.DELIMITED)) {
                    assertThat(rows.lines().readLine()).contains("columnNames");
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            } else if (Millrace.run(writer, writer, "shell", url(), "-o", "table", "-e", session + statement) != 0) {
                return new Tool(1, output.toString());
            } else if (OF_SESSION.matcher(statement).matches()) {
                session.append(statement);
            }
        }
        return new Tool(0, output.toString());
    }

    private String url() {
        return "http://127.0.0.1:" + port("8088");
    }

    private String local(String text) {
        return ADDRESS.matcher(text.replace("0.0.0.0", "127.0.0.1"))
                .replaceAll(address ->
                        address.group().equals(OUTSIDE_KAFKA) ? shared.kafka().address() : "" + port(address.group()));
    }

    private int port(String usual) {
        return !hasOwnServer && sharedPorts.containsKey(usual)
                ? sharedPorts.get(usual)
                : ownPorts.computeIfAbsent(usual, unused -> Ports.take());
    }

    @Override
    public void close() {
        try {
            for (Path file : Stream.of(".foreground", ".background")
                    .map(home::resolve)
                    .filter(Files::exists)
                    .toList()) {
                for (String pid : Files.readAllLines(file)) {
                    ProcessHandle.of(Long.parseLong(pid)).ifPresent(ProcessHandle::destroyForcibly);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        SharedNode.clear();
        Node.delete(home);
    }
}
