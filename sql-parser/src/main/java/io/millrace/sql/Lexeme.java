package io.millrace.sql;

import io.millrace.sql.grammar.MillraceLexer;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;

/** A word, literal, symbol or comment of text that may be unfinished or wrong, as an editor sees it. */
public record Lexeme(Kind kind, int start, String text) {
    public enum Kind {
        /** Reserved or not. */
        KEYWORD,
        NAME,
        STRING,
        NUMBER,
        VARIABLE,
        COMMENT,
        SYMBOL
    }

    /** Takes any text and never fails. Only white space is left out. */
    public static List<Lexeme> allOf(String text) {
        Source source = new Source(text);
        List<Lexeme> all = new ArrayList<>();
        int end = 0;
        while (true) {
            Token token = source.next();
            String skipped = text.substring(end, token.getStartIndex());
            if (!skipped.isBlank()) {
                all.add(new Lexeme(Kind.COMMENT, end, skipped));
            }
            if (token.getType() == Token.EOF) {
                return all;
            }
            all.add(new Lexeme(kindOf(token.getType()), token.getStartIndex(), token.getText()));
            end = Source.end(token);
        }
    }

    private static Kind kindOf(int type) {
        return switch (type) {
            case MillraceLexer.IDENTIFIER,
                    MillraceLexer.QUOTED_IDENTIFIER,
                    MillraceLexer.UNTERMINATED_IDENTIFIER,
                    MillraceLexer.ID -> Kind.NAME; // ID is a column far more often than it is part of ASSERT SCHEMA.
            case MillraceLexer.STRING_VALUE, MillraceLexer.UNTERMINATED_STRING -> Kind.STRING;
            case MillraceLexer.INTEGER_VALUE, MillraceLexer.DECIMAL_VALUE, MillraceLexer.DOUBLE_VALUE -> Kind.NUMBER;
            case MillraceLexer.VARIABLE, MillraceLexer.PARAMETER -> Kind.VARIABLE;
            case MillraceLexer.DIRECTIVE, MillraceLexer.UNTERMINATED_COMMENT -> Kind.COMMENT;
            default -> Keywords.isKeyword(type) ? Kind.KEYWORD : Kind.SYMBOL;
        };
    }

    public int end() {
        return start + text.length();
    }

    public boolean isWord() {
        return kind == Kind.KEYWORD || kind == Kind.NAME;
    }

    /** A word as the catalog would hold it; anything else as written. */
    public String folded() {
        char first = text.charAt(0);
        boolean open = (first == '`' || first == '"') && (text.length() < 2 || !text.endsWith(String.valueOf(first)));
        return isWord() && !open ? Identifiers.fold(text) : text;
    }
}
