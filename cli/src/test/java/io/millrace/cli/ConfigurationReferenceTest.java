package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.planner.settings.Setting;
import io.millrace.planner.settings.Setting.Scope;
import io.millrace.planner.settings.Settings;
import io.millrace.server.ServerOptions;
import io.millrace.server.ServerSetting;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;

/** Checks what is generated from the settings, or with {@code -Dregenerate} writes it. */
class ConfigurationReferenceTest {
    private static final Path PAGE = Path.of("../docs/configuration.md");
    private static final Path PROPERTIES = Path.of("src/package/config/millrace.properties");
    private static final String START = "is generated. See contributing.md. -->\n";
    private static final String END = "<!-- End of the generated part. -->";

    private record Entry(
            String key, @Nullable String flag, @Nullable String value, String meaning) {
        String row() {
            String name = "`" + key + "`" + (flag == null ? "" : ", `" + flag + "`");
            String shown = value == null || value.isEmpty() ? "" : "`" + value.replace(",", "`, `") + "` ";
            return "| %s | %s| %s |\n".formatted(name, shown, meaning);
        }

        String property() {
            String plain = meaning.replaceAll("\\[([^]]*)]\\([^)]*\\)", "$1").replace("`", "") + ".";
            return "\n%s#%s=%s\n"
                    .formatted(plain.replaceAll("(.{1,100})( |$)", "# $1\n"), key, Objects.toString(value, ""));
        }
    }

    private static final List<Entry> SERVER = Stream.concat(
                    Arrays.stream(ServerSetting.values())
                            .map(setting -> new Entry(
                                    setting.key(), setting.flag(), setting.defaultValue(), setting.meaning())),
                    entries(Scope.SERVER).stream())
            .toList();
    private static final List<Entry> STATEMENT = entries(Scope.QUERY);

    private static List<Entry> entries(Scope scope) {
        return Arrays.stream(Setting.values())
                .filter(setting -> setting.scope() == scope)
                .map(setting -> new Entry(setting.key(), null, setting.defaultValue(), setting.meaning()))
                .toList();
    }

    @Test
    void thePageIsUpToDate() throws IOException {
        String written = Files.readString(PAGE);
        String tables = """

                ## Server settings

                A request cannot change these.

                %s
                ## Statement settings

                The server's value is the default. A request changes it with `SET` or in its properties, and a persistent query keeps
                what it was created with.

                %s
                """.formatted(table(SERVER), table(STATEMENT));
        check(
                PAGE,
                written.substring(0, written.indexOf(START))
                        + START
                        + tables
                        + written.substring(written.indexOf(END)));
    }

    @Test
    void thePackagedFileIsUpToDate() throws IOException {
        check(PROPERTIES, properties());
    }

    @Test
    void theDefaultsInThePackagedFileCanBeUncommented() throws IOException {
        Properties uncommented = new Properties();
        uncommented.load(new StringReader(properties().replaceAll("(?m)^#(\\S+=.+)", "$1")));
        Map<String, String> given = new HashMap<>();
        uncommented.stringPropertyNames().forEach(name -> given.put(name, uncommented.getProperty(name)));

        assertThat(given).containsEntry("millrace.memory", "2g");
        assertThat(ServerOptions.of(given).memoryBytes()).isEqualTo(2L << 30);
        assertThat(Settings.ofServer(given).entries())
                .map(Settings.Entry::value)
                .isEqualTo(Settings.DEFAULTS.entries().stream()
                        .map(Settings.Entry::value)
                        .toList());
    }

    @Test
    void eachSettingIsListedOnceAndItsFlagExists() {
        assertThat(Stream.concat(SERVER.stream(), STATEMENT.stream()))
                .map(Entry::key)
                .doesNotHaveDuplicates();
        assertThat(CommandSpec.forAnnotatedObject(new ServerCommand())
                        .optionsMap()
                        .keySet())
                .containsAll(SERVER.stream()
                        .map(Entry::flag)
                        .filter(Objects::nonNull)
                        .toList());
    }

    private static String table(List<Entry> entries) {
        return "| Setting | Default | Meaning |\n|---|---|---|\n"
                + entries.stream().map(Entry::row).collect(joining());
    }

    private static String properties() {
        return """
                # Settings for Millrace, each with its default. Copy this file, uncomment what you change, and run
                #   millrace server --config FILE
                # Flags, -D and environment variables win over it. docs/configuration.md says more.

                ######## The server
                %s
                ######## Defaults for statements, which a request can change with SET
                %s""".formatted(
                        SERVER.stream().map(Entry::property).collect(joining()),
                        STATEMENT.stream().map(Entry::property).collect(joining()));
    }

    private static void check(Path file, String generated) throws IOException {
        if (System.getProperty("regenerate") != null) {
            Files.writeString(file, generated);
        }
        assertThat(file).content(UTF_8).as("run this test with -Dregenerate").isEqualTo(generated);
    }
}
