package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.boot.DataDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MillraceTest {
    @Test
    void printsItsVersion() {
        assertThat(Run.of("--version").out()).matches("millrace \\d+\\.\\d+\\.\\d+\\S*\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shel",
                "load orders",
                "shell --output xml",
                "shell ftp://x",
                "shell queries.sql",
                "kafka --port many"
            })
    void wrongUsageExitsWithTwo(String line) {
        Run run = Run.of(line.split(" "));
        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains("--help").doesNotContain("Exception");
    }

    @Test
    void aDumpBreaksLinesOnlyAtClauses() throws IOException {
        try (FakeServer server = new FakeServer()) {
            server.on("/ksql", """
                    [{"statements":[{"statement":
                      "INSERT INTO T SELECT EMIT, ' FROM ' FROM S WHERE A IS DISTINCT FROM B EMIT CHANGES;"}]}]""");
            assertThat(Run.of("dump", server.url()).out()).isEqualTo("""
                    INSERT INTO T
                      SELECT EMIT, ' FROM '
                      FROM S
                      WHERE A IS DISTINCT FROM B
                      EMIT CHANGES;

                    """);
        }
    }

    @Test
    void aRefusalOfACommandsOwnSqlHasNoPosition() throws IOException {
        try (FakeServer server = new FakeServer()) {
            server.on("/ksql", request -> new FakeServer.Reply(400, """
                    {"error_code":40001,"message":"line 1:6: no\\nHint: Ask.","reason":"no","hint":"Ask."}"""));
            assertThat(Run.of("dump", server.url())).isEqualTo(new Run(1, "", "no. Ask.\n"));
        }
    }

    @Test
    void migrateSaysWhatIsWrongWithAPath(@TempDir Path path) throws IOException {
        Path file = Files.createFile(path.resolve("V1.1__a.sql"));
        assertThat(Run.of("migrate", file.toString()).err()).endsWith("it is not a directory\n");
        assertThat(Run.of("migrate", path.toString()).err()).contains("does not start with a whole number");
    }

    @Test
    void aStartupProblemIsOneLine(@TempDir Path path) {
        try (DataDirectory held = DataDirectory.open(path)) {
            Run run = Run.of("kafka", "--port", "0", "--data-dir", held.root().toString());
            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.err()).hasLineCount(1).contains("is in use");
        }
    }
}
