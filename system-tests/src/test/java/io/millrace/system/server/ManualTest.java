package io.millrace.system.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.millrace.sql.SqlParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the READMEs and docs/ to the product. {@code -Dpage=REGEX} chooses pages. */
class ManualTest {
    private static final Pattern COMMAND = Pattern.compile(
            "(millrace|mvn|curl|psql|docker|(bin|bench|system-tests)/\\w+|CREATE|SELECT|INSERT|SET|SHOW|DROP) ");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)]+))?\\)");

    private static List<String> allPages() throws IOException {
        List<String> pages = new ArrayList<>(List.of("README.md", "bench/README.md"));
        try (Stream<Path> docs = Files.list(Node.CHECKOUT.resolve("docs"));
                Stream<Path> examples = Files.list(Node.CHECKOUT.resolve("examples"))) {
            Stream.concat(docs, examples.map(example -> example.resolve("README.md")))
                    .filter(file -> file.toString().endsWith(".md") && Files.exists(file))
                    .map(file -> Node.CHECKOUT.relativize(file).toString())
                    .sorted()
                    .forEach(pages::add);
        }
        return pages;
    }

    static Stream<String> pages() throws IOException {
        return allPages().stream()
                .filter(Pattern.compile(System.getProperty("page", "")).asPredicate());
    }

    static List<Named<Example>> excused() throws IOException {
        List<Named<Example>> excused = new ArrayList<>();
        for (String page : allPages()) {
            Example.on(page).stream()
                    .filter(Example::isExcused)
                    .forEach(example -> excused.add(Named.of(example.place(), example)));
        }
        return excused;
    }

    static Stream<String> manual() throws IOException {
        return pages().filter(page -> !page.startsWith("examples/"));
    }

    static Stream<String> examples() throws IOException {
        return pages().filter(page -> page.startsWith("examples/"));
    }

    @Tag("slow")
    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("manual")
    void itsExamplesWorkInOrder(String page) throws IOException {
        follow(page);
    }

    @Tag("long")
    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("examples")
    void theStepsOfAnExampleWork(String page) throws IOException {
        follow(page);
    }

    static void follow(String page, String... curlOptions) throws IOException {
        try (Newcomer newcomer = new Newcomer(curlOptions)) {
            Example.on(page).stream()
                    .filter(example -> example.isRunnable() && !example.isExcused())
                    .forEach(newcomer::follow);
        }
    }

    /** Each is reported as skipped, with its reason. */
    @ParameterizedTest
    @MethodSource("excused")
    void anExampleThatIsNotRunSaysWhyAndIsWellFormed(Example example) {
        assertThat(example.argument()).as("the reason").isNotBlank();
        if (example.isSql()) {
            assertThat(SqlParser.parse(example.code(), Map.of())).isNotEmpty();
        } else if (example.isShell()) {
            Tool.run("bash", "-n", "-c", example.code()).succeeded();
        }
        abort(example.place() + " is not run: " + example.argument());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void noExampleHidesInAnotherKindOfBlock(String page) throws IOException {
        assertThat(Example.on(page))
                .filteredOn(example -> !example.isRunnable() && !example.isExcused())
                .noneMatch(example -> COMMAND.matcher(example.code()).lookingAt());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void itsLinksLeadSomewhere(String page) throws IOException {
        Path file = Node.CHECKOUT.resolve(page);
        List<String> broken = new ArrayList<>();
        for (MatchResult link : LINK.matcher(Files.readString(file)).results().toList()) {
            Path target = link.group(1).isEmpty() ? file : file.resolveSibling(link.group(1));
            if (!Files.exists(target)
                    || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                broken.add(link.group());
            }
        }
        assertThat(broken).as(page).isEmpty();
    }

    @Test
    void theReadmeLinksEveryPage() throws IOException {
        assertThat(Files.readString(Node.CHECKOUT.resolve("README.md")))
                .contains(allPages().stream()
                        .filter(page -> page.startsWith("docs/"))
                        .map(page -> "](" + page)
                        .toList());
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
