package io.millrace.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pages of {@code help.txt}. The first is the overview, and each other starts with a line {@code # TITLE, TITLE}. */
final class Help {
    private static final List<String> TEXTS = List.of(read().split("(?m)^# ", -1));

    private Help() {}

    /** The pages with this title, or else all whose titles have these words. */
    static Optional<String> on(String subject) {
        if (subject.isBlank()) {
            return Optional.of(TEXTS.get(0).strip());
        }
        List<String> words = List.of(subject.toUpperCase(Locale.ROOT)
                .replace("OR REPLACE", "")
                .strip()
                .split("\\s+", -1));
        List<String> exact =
                pages().filter(page -> titles(page).anyMatch(words::equals)).toList();
        Stream<String> found = exact.isEmpty()
                ? pages().filter(page -> titles(page).anyMatch(title -> title.containsAll(words)))
                : exact.stream();
        return Optional.of(found.map(page -> page.substring(page.indexOf('\n')).strip())
                        .collect(Collectors.joining("\n\n")))
                .filter(text -> !text.isEmpty());
    }

    /** The words with which titles go on after these. */
    static List<String> wordsAfter(List<String> start) {
        return pages().flatMap(Help::titles)
                .filter(title -> title.size() > start.size() && Collections.indexOfSubList(title, start) == 0)
                .map(title -> title.get(start.size()))
                .toList();
    }

    static Stream<String> pages() {
        return TEXTS.stream().skip(1);
    }

    private static Stream<List<String>> titles(String page) {
        return Stream.of(page.substring(0, page.indexOf('\n')).split(", ", -1))
                .map(title -> List.of(title.split(" ", -1)));
    }

    private static String read() {
        try (InputStream text = Objects.requireNonNull(Help.class.getResourceAsStream("help.txt"))) {
            return new String(text.readAllBytes(), UTF_8).replace("\r", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
