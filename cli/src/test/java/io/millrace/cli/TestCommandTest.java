package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestCommandTest {
    private static final String PASSING = """
            CREATE STREAM s (t STRING) WITH (kafka_topic='s', value_format='JSON');
            INSERT INTO s VALUES ('a');
            --@test: right
            ASSERT VALUES s VALUES ('a');
            """;

    @TempDir
    private Path directory;

    private String file(String script) throws IOException {
        return Files.writeString(directory.resolve("t.sql"), script).toString();
    }

    @Test
    void passingTestsPrintOnlyTheirCount() throws IOException {
        Run run = Run.of("test", "--restore", file(PASSING));

        assertThat(run.exitCode()).isZero();
        assertThat(run.out().lines()).containsExactly("1 passed, 0 failed");
    }

    @Test
    void aFailureShowsExpectedBesideActual() throws IOException {
        Run run = Run.of("test", file(PASSING + "--@test: wrong\033[2J\nASSERT VALUES s VALUES ('b');"));

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.out())
                .contains("FAILED wrong", "at 6:15: expected (T='b') but found (T='a')", "1 passed, 1 failed")
                .doesNotContain("\033");
    }

    @Test
    void aFileThatIsMissingOrHoldsNoTestIsAFailure() throws IOException {
        Run missing = Run.of("test", directory.resolve("missing.sql").toString());
        Run empty = Run.of("test", file("SHOW STREAMS;"));

        assertThat(missing.exitCode()).isEqualTo(1);
        assertThat(missing.err()).contains("missing.sql: no such file");
        assertThat(empty.exitCode()).isEqualTo(1);
        assertThat(empty.err()).contains("holds no test");
    }

    @Test
    void noFileIsWrongUsage() {
        assertThat(Run.of("test").exitCode()).isEqualTo(2);
    }

    @Test
    void takesKsqlDbsOlderForm(@TempDir Path folder) throws IOException {
        String sql = Files.writeString(folder.resolve("q.sql"), """
      CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
      CREATE TABLE t AS SELECT k, SUM(n) AS total FROM s GROUP BY k;""").toString();
        String input = Files.writeString(folder.resolve("in.json"), """
      {"inputs": [{"topic": "s", "key": "a", "value": {"n": 4}, "timestamp": 9}]}""").toString();
        Path output = folder.resolve("out.json");
        String expected = """
      {"outputs": [{"topic": "T", "key": "a", "value": {"TOTAL": 4}, "timestamp": 9}]}""";
        String[] arguments = {"test", "-s", sql, "-i", input, "-o", output.toString()};

        Files.writeString(output, expected);
        assertThat(Run.of(arguments).out()).contains("1 passed, 0 failed");
        Files.writeString(output, expected.replace("4", "5"));
        assertThat(Run.of(arguments).out())
                .contains("expected {\"TOTAL\":5} but found {\"TOTAL\":4}", "0 passed, 1 failed");
        Files.writeString(output, "{}");
        assertThat(Run.of(arguments).err()).contains("at least one record");
    }
}
