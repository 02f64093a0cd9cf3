package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real clients, unmodified. */
@Tag("slow")
class HttpClientsTest {
    private final Api api = Node.shared().api();

    @ParameterizedTest
    @ValueSource(strings = {"ksqldb-client.js", "cube.js"})
    void servesTheNpmPackage(String script) {
        Tool.node(script, api.url());
    }

    @ParameterizedTest
    @ValueSource(strings = {"--http2", "--http2-prior-knowledge"})
    void runsTheManualsExamplesOverHttp2(String version) throws IOException {
        ManualTest.follow("docs/http-api.md", version);
        assertThat(Tool.run(
                                "curl",
                                "-s",
                                "--noproxy",
                                "*",
                                version,
                                "-o",
                                "/dev/null",
                                "-w",
                                "%{http_version}",
                                api.url() + "/info")
                        .succeeded())
                .isEqualTo("2");
    }
}
