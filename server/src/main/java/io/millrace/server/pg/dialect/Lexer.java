package io.millrace.server.pg.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.server.pg.dialect.Token.Kind;
import io.millrace.sql.Limit;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads SQL by Postgres's rules for strings, names and comments. A name in backquotes is spelt as Millrace has it. */
public final class Lexer {
    private static final Pattern NUMBER = Pattern.compile("(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$([\\p{L}_][\\p{L}\\d_]*+)?\\$");
    private static final Pattern ESCAPE = Pattern.compile(
            "\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|u(\\p{XDigit}{4})|U(00(?:0\\p{XDigit}|10)\\p{XDigit}{4})|([^uU]))");
    private static final List<String> LONG_SYMBOLS =
            List.of("::", "<>", "!=", "<=", ">=", "||", "->", ":=", "=>", "!~*", "!~", "~*");
    static final int MOST_PARAMETERS = 65_535;

    private final String text;
    private int at;
    private int tokenCount;

    private Lexer(String text) {
        this.text = text;
    }

    /** The statements of a text. The last needs no semicolon, and empty ones are left out. */
    public static List<List<Token>> statements(String text) {
        return Token.split(tokens(text), ";");
    }

    static List<Token> tokens(String text) {
        return new Lexer(text).sequence(0, Token.NOTHING);
    }

    static SqlException error(ErrorCode code, int at, String reason) {
        return SqlException.at(new Span(at, at + 1, 1, 1), code).because("%s", reason);
    }

    private List<Token> sequence(int depth, Token opening) {
        if (depth > Limit.NESTING.get()) {
            throw error(ErrorCode.LIMIT_EXCEEDED, at, Limit.NESTING.refusal("brackets are nested more than %d deep"));
        }
        List<Token> tokens = new ArrayList<>();
        for (skipSpace(); at < text.length(); skipSpace()) {
            Token token = next();
            if (++tokenCount > Limit.STATEMENT_TOKENS.get()) {
                throw error(
                        ErrorCode.LIMIT_EXCEEDED,
                        token.at(),
                        Limit.STATEMENT_TOKENS.refusal("the text has more than %d words, literals and symbols"));
            } else if (token.is("(") || token.is("[")) {
                tokens.add(new Token(Kind.GROUP, token.text(), token.at(), sequence(depth + 1, token)));
            } else if ((token.is(")") && opening.is("(")) || (token.is("]") && opening.is("["))) {
                return tokens;
            } else if (token.is(")") || token.is("]") || (depth > 0 && token.is(";"))) {
                throw error(ErrorCode.SYNTAX_ERROR, token.at(), "unexpected '" + token.text() + "'");
            } else {
                tokens.add(token);
            }
        }
        if (depth > 0) {
            throw error(ErrorCode.SYNTAX_ERROR, opening.at(), "this bracket is never closed");
        }
        return tokens;
    }

    private void skipSpace() {
        while (at < text.length()) {
            if (text.charAt(at) <= ' ' || text.charAt(at) == '\uFEFF') {
                at++;
            } else if (text.startsWith("--", at)) {
                while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
                    at++;
                }
            } else if (text.startsWith("/*", at)) {
                skipComment();
            } else {
                return;
            }
        }
    }

    private void skipComment() {
        int start = at;
        int open = 0;
        do {
            if (at >= text.length()) {
                throw error(ErrorCode.SYNTAX_ERROR, start, "this comment is never closed");
            }
            int change = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
            open += change;
            at += change == 0 ? 1 : 2;
        } while (open > 0);
    }

    private Token next() {
        int start = at;
        char first = text.charAt(at);
        if ((first == 'E' || first == 'e') && text.startsWith("'", at + 1)) {
            at++;
            return new Token(Kind.STRING, quoted(true), start);
        }
        if (first == '\'' || first == '"' || first == '`') {
            String content = quoted(false);
            return new Token(
                    first == '\'' ? Kind.STRING : Kind.NAME, first == '`' ? Names.across(content) : content, start);
        }
        if (first == '$') {
            return dollar();
        }
        Matcher number = first == '.' || Character.isDigit(first) ? matchHere(NUMBER) : null;
        if (number != null && !isWordPart(number.end())) {
            at = number.end();
            return new Token(Kind.NUMBER, number.group(), start);
        }
        return isWordPart(at) ? word() : symbol();
    }

    private Token word() {
        int start = at;
        boolean plain = true;
        while (isWordPart(at)) {
            plain &= text.charAt(at) < 0x80 && text.charAt(at) != '$';
            at++;
        }
        String word = text.substring(start, at);
        return plain ? new Token(Kind.WORD, word, start) : new Token(Kind.NAME, Names.lower(word), start);
    }

    private Token symbol() {
        int start = at;
        String symbol = text.substring(at, at + 1);
        for (String longer : LONG_SYMBOLS) {
            if (text.startsWith(longer, at)) {
                symbol = longer;
                break;
            }
        }
        at += symbol.length();
        return new Token(Kind.SYMBOL, symbol, start);
    }

    private boolean isWordPart(int place) {
        char letter = place < text.length() ? text.charAt(place) : ' ';
        return letter >= 0x80 || Character.isLetterOrDigit(letter) || letter == '_' || letter == '@' || letter == '$';
    }

    private @Nullable Matcher matchHere(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        return matcher.lookingAt() ? matcher : null;
    }

    private Token dollar() {
        int start = at;
        Matcher tag = matchHere(DOLLAR_QUOTE);
        if (tag != null) {
            int end = text.indexOf('$', tag.end());
            while (end >= 0 && !text.startsWith(tag.group(), end)) {
                end = text.indexOf('$', end + 1);
            }
            if (end < 0) {
                throw error(ErrorCode.SYNTAX_ERROR, start, "this string is never closed");
            }
            at = end + tag.group().length();
            return new Token(Kind.STRING, text.substring(tag.end(), end), start);
        }
        int number = 0;
        for (at++; at < text.length() && Character.isDigit(text.charAt(at)) && number <= MOST_PARAMETERS; at++) {
            number = 10 * number + Character.digit(text.charAt(at), 10);
        }
        if (number < 1 || number > MOST_PARAMETERS) {
            throw error(ErrorCode.SYNTAX_ERROR, start, "parameters go from $1 to $" + MOST_PARAMETERS);
        }
        return new Token(Kind.PARAMETER, "$" + number, start);
    }

    private String quoted(boolean escapes) {
        int start = at;
        char quote = text.charAt(at++);
        StringBuilder content = new StringBuilder();
        while (at < text.length()) {
            char letter = text.charAt(at);
            if (escapes && letter == '\\') {
                escapes(content);
            } else if (letter != quote) {
                content.append(letter);
                at++;
            } else if (++at < text.length() && text.charAt(at) == quote) {
                content.append(quote);
                at++;
            } else {
                return content.toString();
            }
        }
        throw error(ErrorCode.SYNTAX_ERROR, start, "this quotation is never closed");
    }

    /** Reads one escape, or a run of those that spell the bytes of characters. */
    private void escapes(StringBuilder content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Matcher escape = matchHere(ESCAPE);
        while (escape != null && (escape.group(1) != null || escape.group(2) != null)) {
            bytes.write(
                    escape.group(1) != null
                            ? Integer.parseInt(escape.group(1), 8)
                            : Integer.parseInt(escape.group(2), 16));
            at = escape.end();
            escape = matchHere(ESCAPE);
        }
        if (bytes.size() > 0) {
            content.append(bytes.toString(UTF_8));
            return;
        }
        if (escape == null) {
            throw error(ErrorCode.SYNTAX_ERROR, at, "this escape is malformed");
        }
        String letter = escape.group(5);
        if (letter == null) {
            content.appendCodePoint(Integer.parseInt(escape.group().substring(2), 16));
        } else {
            int control = "bfnrt".indexOf(letter);
            content.append(control < 0 ? letter : "\b\f\n\r\t".substring(control, control + 1));
        }
        at = escape.end();
    }
}
