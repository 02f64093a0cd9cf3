package io.millrace.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code bin/millrace} asks of Java, which a script stands in for. */
class LauncherTest {
    private static final String JAVA = """
            #!/usr/bin/env bash
            for argument; do
              if [[ $argument == -XX:ArchiveClassesAtExit=* ]]; then
                echo classes >"${argument#*=}"
                exit "${REHEARSAL:-0}"
              fi
            done
            printf '%s\\n' "$@"
            """;
    private static final String PREPARING = "Preparing Millrace";
    private static final String ARCHIVE = "-XX:SharedArchiveFile=";

    private Path home;

    @BeforeEach
    void install(@TempDir Path directory) throws IOException {
        home = directory.toRealPath().resolve("with spaces");
        Path bin = Files.createDirectories(home.resolve("bin"));
        for (String script : List.of("millrace", "launch.bash", "jvm.bash")) {
            Files.copy(
                    Node.CHECKOUT.resolve("bin").resolve(script),
                    bin.resolve(script),
                    StandardCopyOption.COPY_ATTRIBUTES);
        }
        assertThat(Files.writeString(bin.resolve("java"), JAVA).toFile().setExecutable(true))
                .isTrue();
        for (String jar : List.of("b.jar", "C.jar", "a.jar")) {
            Files.createFile(Files.createDirectories(home.resolve("lib")).resolve(jar));
        }
    }

    private String launch(Map<String, String> environment, String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(home.resolve("bin/millrace").toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.matches("MILLRACE_.*|.*JAVA.*_OPTIONS"));
        builder.environment().putAll(environment);
        builder.environment().put("JAVA_HOME", home.toString());
        return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void theFirstServerArchivesClassesAndLaterOnesUseThemUntilAJarChanges() throws IOException {
        assertThat(launch(Map.of(), "server", "--help")).doesNotContain(PREPARING, ARCHIVE);
        assertThat(launch(Map.of(), "server")).contains(PREPARING, ARCHIVE);
        assertThat(launch(Map.of(), "server"))
                .contains(ARCHIVE, "%1$s/C.jar:%1$s/a.jar:%1$s/b.jar".formatted(home.resolve("lib")))
                .doesNotContain(PREPARING);

        Files.setLastModifiedTime(
                home.resolve("lib/a.jar"), FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(launch(Map.of(), "shell")).doesNotContain(PREPARING, ARCHIVE);
        assertThat(launch(Map.of(), "server")).contains(PREPARING, ARCHIVE);
    }

    @Test
    void anArchiveThatIsCutShortOrHasMovedIsMadeAgain() throws IOException {
        String archive = launch(Map.of(), "server").replaceFirst("(?s).*" + ARCHIVE + "([^\n]*).*", "$1");
        Files.writeString(Path.of(archive), "cla");
        assertThat(launch(Map.of(), "--version")).contains("-cp").doesNotContain(ARCHIVE);
        assertThat(launch(Map.of(), "server")).contains(PREPARING, ARCHIVE);

        home = Files.move(home, home.resolveSibling("moved"));
        assertThat(launch(Map.of(), "server")).contains(PREPARING, ARCHIVE);
        assertThat(launch(Map.of(), "server")).contains(ARCHIVE).doesNotContain(PREPARING);
    }

    @Test
    void anInterruptedRehearsalStartsNothingAndAFailedOneIsNotRepeated() throws IOException {
        assertThat(launch(Map.of("REHEARSAL", "130"), "server"))
                .contains(PREPARING)
                .doesNotContain("-cp");
        assertThat(launch(Map.of("REHEARSAL", "1"), "server"))
                .contains(PREPARING, "failed", "-cp")
                .doesNotContain(ARCHIVE);
        assertThat(launch(Map.of(), "server")).contains("-cp").doesNotContain(PREPARING, ARCHIVE);
        assertThat(launch(Map.of(), "prepare")).contains(PREPARING);
        assertThat(launch(Map.of(), "server")).contains(ARCHIVE);
    }

    @Test
    void itsFlagsGiveWayToTheUsers() throws IOException {
        assertThat(launch(Map.of(), "demo")).contains("-Xmx1024m", "-Xms1024m", "UseParallelGC");
        assertThat(launch(Map.of("MILLRACE_MEMORY", "8g"), "demo"))
                .contains("-Xmx4096m")
                .doesNotContain("-Xms", "UseParallelGC");
        for (String variable :
                List.of("MILLRACE_JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
            assertThat(launch(Map.of(variable, "-XX:+UseG1GC"), "demo"))
                    .contains("-Xms")
                    .doesNotContain("UseParallelGC");
            assertThat(launch(Map.of(variable, "-Xmx300m"), "demo"))
                    .contains("-cp")
                    .doesNotContain("-Xms", "UseParallelGC");
        }
    }
}
