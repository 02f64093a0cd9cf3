package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class PackageTest {
    private static Path shipped;

    private final Path home = Archive.home();

    @BeforeAll
    static void unpack() throws IOException {
        shipped = Archive.unpack();
    }

    @Test
    void servesWithItsConfigurationFileAndWarnsOfNothing(@TempDir Path data) {
        String config = home.resolve("config/millrace.properties").toString();
        try (Node node = Node.startPackaged(home, data, "--config", config)) {
            node.run(home.resolve("examples/basics/sources.sql"));
            node.load("customers", home.resolve("examples/basics/customers.csv"));

            node.api().awaitRows("SELECT name FROM customers WHERE id = 2;", "[\"Sluice Ltd\"]");
            assertThat(node.output()).doesNotContain("WARN", "ERROR", "Building");
        }
    }

    @Test
    void completesCommandsAndFlags() {
        String script = """
                source "$1"
                COMP_LINE="millrace $2"
                read -ra COMP_WORDS <<<"$COMP_LINE"
                COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                compopt() { :; } # The real one works only at a prompt.
                _complete_millrace
                echo "${COMPREPLY[@]}"
                """;
        String file = home.resolve("completions/millrace.bash").toString();

        assertThat(Daemon.run(List.of("bash", "-c", script, "bash", file, "ser")))
                .isEqualTo("server\n");
        assertThat(Daemon.run(List.of("bash", "-c", script, "bash", file, "server --boot")))
                .isEqualTo("--bootstrap-servers\n");
    }

    @Test
    void namesTheLicenceOfEveryLibrary() throws IOException {
        List<String> libraries = Files.readAllLines(home.resolve("licenses/THIRD-PARTY.txt")).stream()
                .map(line -> line.replaceFirst(".*\\([\\w.-]+:([\\w.-]+):([\\w.-]+) - .*", "$1-$2.jar"))
                .toList();

        assertThat(shipped.resolve("lib").toFile().list())
                .filteredOn(jar -> !jar.startsWith("millrace-"))
                .isNotEmpty()
                .isSubsetOf(libraries);
        assertThat(home.resolve("licenses/kafka-clients")).isDirectoryRecursivelyContaining("glob:**/NOTICE");
    }

    @Test
    void staysLean() {
        assertThat(Daemon.run(List.of("du", "-sm", shipped.toString())).split("\\s", 2)[0])
                .asInt()
                .as("megabytes")
                .isLessThan(100);
    }
}
