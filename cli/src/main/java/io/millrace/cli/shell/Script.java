package io.millrace.cli.shell;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.display.TextWidth;
import io.millrace.client.Failure;
import io.millrace.client.Refusal;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.util.Arrays;
import java.util.Optional;

/**
 * Some whole lines of input. Statements are sent one at a time, so an error comes with a place in its statement; this
 * puts it back in the text that the user wrote.
 *
 * @param file the name to show with errors; empty for typed text
 * @param linesBefore how many lines of the file precede this text
 */
public record Script(String file, String text, int linesBefore) {
    /** The lead is the whole lines that were sent before the statement, in the same request */
    public String explain(Span statement, Failure failure, String lead) {
        if (!(failure instanceof Refusal refusal)) {
            return explain(statement, String.valueOf(failure.getMessage()));
        }
        JsonNode body = refusal.body();
        Optional<ErrorCode> code = Arrays.stream(ErrorCode.values())
                .filter(known -> known.name().equals(body.path("code").asText()))
                .findFirst();
        if (code.isEmpty()) {
            return explain(statement, String.valueOf(refusal.getMessage()));
        }
        JsonNode at = body.path("position");
        Span span = new Span(
                at.path("start").asInt() - lead.length(),
                at.path("end").asInt() - lead.length(),
                at.path("line").asInt() - (int) lead.lines().count(),
                at.path("column").asInt());
        SqlException error = SqlException.at(span, code.get())
                .because("%s", body.path("reason").asText());
        return explain(
                statement,
                body.hasNonNull("hint") ? error.hint("%s", body.path("hint").asText()) : error);
    }

    public String explain(Span outer, SqlException error) {
        Span inner = error.span();
        if (!inner.isKnown()) {
            return explain(outer, error.render(""));
        }
        Span span = new Span(
                Math.min(outer.start() + inner.start(), outer.end()),
                outer.start() + inner.end(),
                linesBefore + outer.line() + inner.line() - 1,
                inner.line() == 1 ? outer.column() + inner.column() - 1 : inner.column());
        SqlException placed = SqlException.at(span, error.code()).because("%s", error.getMessage());
        String rendered = aligned((error.hint() == null ? placed : placed.hint("%s", error.hint())).render(text));
        return file.isEmpty() ? rendered : file + ": " + rendered;
    }

    /** The carets come one to a character, but a terminal gives some characters two cells and some none. */
    private static String aligned(String rendered) {
        String[] lines = rendered.split("\n", -1);
        if (lines.length > 2 && lines[2].matches(" +\\^+")) {
            int[] excerpt = (lines[1] + " ").codePoints().toArray();
            int from = Math.min(lines[2].indexOf('^'), excerpt.length);
            int to = Math.min(lines[2].length(), excerpt.length);
            lines[2] = " ".repeat(TextWidth.of(new String(excerpt, 0, from)))
                    + "^".repeat(Math.max(1, TextWidth.of(new String(excerpt, from, to - from))));
        }
        return String.join("\n", lines);
    }

    public String explain(Span statement, String problem) {
        int line = linesBefore + statement.line();
        return file.isEmpty() ? problem : file + ", line " + line + ": " + problem;
    }
}
