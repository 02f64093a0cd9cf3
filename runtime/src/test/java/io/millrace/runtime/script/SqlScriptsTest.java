package io.millrace.runtime.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.millrace.runtime.extension.Extensions;
import io.millrace.runtime.script.ScriptTest.Mode;
import io.millrace.sample.SampleFunctions;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs every script in {@code src/test/resources/sql}, straight through and restoring after each record. */
class SqlScriptsTest {
    private static Extensions extensions;

    @BeforeAll
    static void installSamples() {
        extensions = Extensions.install(null, List.of(SampleFunctions.class), Map.of());
        assertThat(extensions.problems()).isEmpty();
    }

    @AfterAll
    static void removeSamples() throws IOException {
        extensions.close();
    }

    @TestFactory
    List<DynamicTest> scripts() throws IOException, URISyntaxException {
        List<DynamicTest> runs = new ArrayList<>();
        try (Stream<Path> files =
                Files.list(Path.of(getClass().getResource("/sql").toURI()))) {
            String only = System.getProperty("scripts", "");
            for (Path file : files.filter(each -> each.getFileName().toString().startsWith(only))
                    .sorted()
                    .toList()) {
                List<ScriptTest> tests = ScriptTest.readAll(file);
                assertThat(tests).as("the tests of %s", file).isNotEmpty();
                for (ScriptTest test : tests) {
                    for (Mode mode : Mode.values()) {
                        String name = file.getFileName() + ": " + test.name() + " (" + mode + ")";
                        runs.add(dynamicTest(
                                name, () -> test.run(mode).ifPresent(why -> Assertions.fail(name + "\n" + why))));
                    }
                }
            }
        }
        return runs;
    }
}
