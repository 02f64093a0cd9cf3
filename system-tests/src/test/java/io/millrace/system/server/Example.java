package io.millrace.system.server;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A fenced block of a Markdown page. docs/contributing.md describes the conventions.
 *
 * @param place the page and line
 * @param directive what the comment before it says to do, or the empty string
 * @param argument what follows the directive's colon
 * @param output what the page says that it prints
 */
record Example(
        String place,
        String directive,
        String argument,
        String language,
        String code,
        @Nullable String output) {
    private static final Pattern BLOCK =
            Pattern.compile("(?m)(?:^ *<!-- (not run|input of|eventually)(?:: (.*?))? -->\n+)?"
                    + "^ *```(\\w*)\n((?s:.*?))^ *```$(?:\n *```\n((?!\\$ )(?s:.*?))^ *```$)?");
    private static final Pattern PROMPT = Pattern.compile("(?m)^\\$ (.*\n)");

    /** The page is named from the root of the checkout. */
    static List<Example> on(String page) throws IOException {
        String text = Files.readString(Node.CHECKOUT.resolve(page));
        return BLOCK.matcher(text)
                .results()
                .map(block -> of(
                        page + ":" + text.substring(0, block.start(4)).lines().count(), block))
                .toList();
    }

    private static Example of(String place, MatchResult block) {
        String directive = Objects.toString(block.group(1), "");
        String argument = Objects.toString(block.group(2), "");
        String code = unindented(block.group(4));
        if (code.startsWith("$ ")) {
            String commands = String.join(
                    "",
                    PROMPT.matcher(code).results().map(line -> line.group(1)).toList());
            return new Example(
                    place,
                    directive,
                    argument,
                    "console",
                    commands,
                    PROMPT.matcher(code).replaceAll(""));
        }
        String output = block.group(5) == null ? null : unindented(block.group(5));
        return new Example(place, directive, argument, block.group(3), code, output);
    }

    private static String unindented(String lines) {
        return lines.stripTrailing().stripIndent() + "\n";
    }

    boolean isSql() {
        return language.equals("sql");
    }

    boolean isShell() {
        return List.of("sh", "bash", "shell", "console").contains(language);
    }

    boolean isExcused() {
        return directive.equals("not run");
    }

    /** Whether there is anything to run. */
    boolean isRunnable() {
        return isSql() || isShell() || directive.equals("input of");
    }
}
