package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.server.boot.DataDirectory;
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
    @ValueSource(strings = {"shel", "load orders", "shell --output xml", "shell ftp://x", "kafka --port many"})
    void wrongUsageExitsWithTwo(String line) {
        Run run = Run.of(line.split(" "));
        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains("--help").doesNotContain("Exception");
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
