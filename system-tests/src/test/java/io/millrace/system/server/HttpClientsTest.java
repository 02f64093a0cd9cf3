package io.millrace.system.server;

import static java.util.regex.Pattern.DOTALL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real clients, unmodified. */
@Tag("slow")
class HttpClientsTest {
    /** A command, and perhaps what it prints, where three dots stand for any part of a line. */
    private static final Pattern EXAMPLE = Pattern.compile("```sh\n(.*?)```\n(?:```\n(.*?)```)?", DOTALL);

    private final Api api = Node.shared().api();

    @ParameterizedTest
    @ValueSource(strings = {"ksqldb-client.js", "cube.js"})
    void servesTheNpmPackage(String script) {
        Tool.node(script, api.url());
    }

    @ParameterizedTest
    @ValueSource(strings = {"--http1.1", "--http2", "--http2-prior-knowledge"})
    void runsTheManualsExamples(String version) throws IOException {
        String curl = "curl() { command curl --silent --show-error --noproxy '*' " + version + " \"$@\"; }\n";
        List<MatchResult> examples = EXAMPLE.matcher(Files.readString(Node.CHECKOUT.resolve("docs/http-api.md")))
                .results()
                .toList();
        assertThat(examples).hasSizeGreaterThan(5);

        for (MatchResult example : examples) {
            String command = example.group(1).replace("localhost:8088", api.url());
            String printed = Tool.run("bash", "-ec", curl + command).succeeded().strip();
            if (example.group(2) == null) {
                assertThat(printed).as(command).doesNotContain("error_code");
            } else {
                assertThat(printed)
                        .as(command)
                        .matches(Arrays.stream(example.group(2).strip().split("\\.\\.\\.", -1))
                                .map(Pattern::quote)
                                .collect(joining(".*")));
            }
        }
        assertThat(Tool.run("bash", "-ec", curl + "curl -o /dev/null -w '%{http_version}' " + api.url() + "/info")
                        .succeeded())
                .isEqualTo(version.equals("--http1.1") ? "1.1" : "2");
    }
}
