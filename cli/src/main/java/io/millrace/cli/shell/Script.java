package io.millrace.cli.shell;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.client.Refusal;
import io.millrace.sql.SqlSplitter.Piece;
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
record Script(String file, String text, int linesBefore) {
    String explain(Piece statement, Refusal refusal) {
        JsonNode body = refusal.body();
        Optional<ErrorCode> code = Arrays.stream(ErrorCode.values())
                .filter(known -> known.name().equals(body.path("code").asText()))
                .findFirst();
        if (code.isEmpty()) {
            return explain(statement, String.valueOf(refusal.getMessage()));
        }
        JsonNode at = body.path("position");
        Span span = new Span(
                at.path("start").asInt(),
                at.path("end").asInt(),
                at.path("line").asInt(),
                at.path("column").asInt());
        SqlException error = SqlException.at(span, code.get())
                .because("%s", body.path("reason").asText());
        return explain(
                statement,
                body.hasNonNull("hint") ? error.hint("%s", body.path("hint").asText()) : error);
    }

    String explain(Piece statement, SqlException error) {
        Span inner = error.span();
        if (!inner.isKnown()) {
            return explain(statement, error.render(""));
        }
        Span outer = statement.span();
        Span span = new Span(
                Math.min(outer.start() + inner.start(), outer.end()),
                outer.start() + inner.end(),
                linesBefore + outer.line() + inner.line() - 1,
                inner.line() == 1 ? outer.column() + inner.column() - 1 : inner.column());
        SqlException placed = SqlException.at(span, error.code()).because("%s", error.getMessage());
        String rendered = (error.hint() == null ? placed : placed.hint("%s", error.hint())).render(text);
        return file.isEmpty() ? rendered : file + ": " + rendered;
    }

    String explain(Piece statement, String problem) {
        int line = linesBefore + statement.span().line();
        return file.isEmpty() ? problem : file + ", line " + line + ": " + problem;
    }
}
