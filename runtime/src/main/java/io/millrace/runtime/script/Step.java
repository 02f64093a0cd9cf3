package io.millrace.runtime.script;

import io.millrace.sql.SqlSplitter;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A statement or a directive, with the place where it stands.
 *
 * @param script the whole of its file
 */
record Step(Path file, String script, String text, Span span) {
    private static final String DIRECTIVE = "--@";

    /** In file order. Nothing is parsed yet, so that a syntax error fails only its own test. */
    static List<Step> readAll(Path file) throws IOException {
        String script = Files.readString(file);
        SqlSplitter.Split split = SqlSplitter.split(script);
        return Stream.concat(split.statements().stream(), split.directives().stream())
                .sorted(Comparator.comparingInt(piece -> piece.span().start()))
                .map(piece -> new Step(file, script, piece.text(), piece.span()))
                .toList();
    }

    boolean isDirective() {
        return text.startsWith(DIRECTIVE);
    }

    /** The word before the colon, in lower case; empty for a statement. */
    String directive() {
        return isDirective()
                ? text.substring(DIRECTIVE.length()).split(":", 2)[0].strip().toLowerCase(Locale.ROOT)
                : "";
    }

    /** What follows a directive's colon. */
    String argument() {
        int colon = text.indexOf(':');
        return colon < 0 ? "" : text.substring(colon + 1).strip();
    }

    /** For a person: an error that was placed within this step's text, shown at its place in the file. */
    String render(SqlException error) {
        SqlException placed =
                SqlException.at(inFile(error.span()), error.code()).because("%s", error.getMessage());
        String hint = error.hint();
        return file + ": " + (hint == null ? placed : placed.hint("%s", hint)).render(script);
    }

    private Span inFile(Span within) {
        if (!within.isKnown()) {
            return span;
        }
        return new Span(
                span.start() + within.start(),
                span.start() + within.end(),
                span.line() + within.line() - 1,
                within.line() == 1 ? span.column() + within.column() - 1 : within.column());
    }
}
