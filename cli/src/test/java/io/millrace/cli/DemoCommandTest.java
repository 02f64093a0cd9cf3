package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class DemoCommandTest {
    @Test
    @Timeout(300)
    void withNoTerminalItPrintsResultsAndLeavesNothingBehind(@TempDir Path temporary) throws Exception {
        Process demo = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Millrace.class.getName(),
                        "demo",
                        "--port=0",
                        "--kafka-port=0")
                .redirectErrorStream(true)
                .start();
        try {
            String output = new String(demo.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(demo.waitFor()).as(output).isZero();
            assertThat(output)
                    .containsPattern("Lisbon +\\| +\\d+ \\| +\\d+\\.\\d0\n")
                    .contains(" latte ", "(5 rows)");
            assertThat(temporary).isEmptyDirectory();
        } finally {
            demo.destroyForcibly();
        }
    }
}
