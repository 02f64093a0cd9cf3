package io.millrace.sql;

import io.millrace.sql.error.Span;
import io.millrace.sql.grammar.MillraceLexer;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;

/** Cuts a script into statements without parsing them. It takes any text and never fails. */
public final class SqlSplitter {
    private SqlSplitter() {}

    /** A stretch of the script, exactly as written. */
    public record Piece(String text, Span span) {}

    /** Where the script stops. */
    public enum Ending {
        /** Between statements. */
        COMPLETE,
        /** In a statement that lacks its semicolon. */
        IN_STATEMENT,
        IN_STRING,
        IN_QUOTED_NAME,
        IN_COMMENT
    }

    /**
     * A script in pieces.
     *
     * @param statements each from its first token to its semicolon. Unless the ending is {@code COMPLETE}, the last is
     *     the unfinished rest, so that nothing is lost
     * @param directives the {@code --@...} comments, each without its line break
     */
    public record Split(List<Piece> statements, List<Piece> directives, Ending ending) {
        public Split {
            statements = List.copyOf(statements);
            directives = List.copyOf(directives);
        }
    }

    public static Split split(String script) {
        Source source = new Source(script);
        List<Piece> statements = new ArrayList<>();
        List<Piece> directives = new ArrayList<>();
        Token first = null;
        Token last = null;
        for (Token token = source.next(); token.getType() != Token.EOF; token = source.next()) {
            if (token.getType() == MillraceLexer.DIRECTIVE) {
                directives.add(piece(source, token, token));
            } else if (token.getType() != MillraceLexer.SEMICOLON) {
                first = first == null ? token : first;
                last = token;
            } else if (first != null) {
                statements.add(piece(source, first, token));
                first = null;
            }
        }
        if (first == null || last == null) {
            return new Split(statements, directives, Ending.COMPLETE);
        }
        statements.add(piece(source, first, last));
        return new Split(
                statements,
                directives,
                switch (last.getType()) {
                    case MillraceLexer.UNTERMINATED_STRING -> Ending.IN_STRING;
                    case MillraceLexer.UNTERMINATED_IDENTIFIER -> Ending.IN_QUOTED_NAME;
                    case MillraceLexer.UNTERMINATED_COMMENT -> Ending.IN_COMMENT;
                    default -> Ending.IN_STATEMENT;
                });
    }

    private static Piece piece(Source source, Token first, Token last) {
        Span span = source.span(first, last);
        return new Piece(source.text(span.start(), span.end()), span);
    }
}
