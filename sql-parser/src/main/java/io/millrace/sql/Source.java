package io.millrace.sql;

import io.millrace.sql.error.Span;
import io.millrace.sql.grammar.MillraceLexer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** A text being read: gives its tokens one by one, and their places. Not thread-safe. */
final class Source {
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final char LAST_ASCII = 0x7F;

    /** What {@code $1} and the like stand for in it. */
    Parameters parameters = Parameters.NONE;

    private final String text;
    private final MillraceLexer lexer;
    private final int[] lineStarts;

    Source(String text) {
        this.text = text;
        int first = !text.isEmpty() && text.charAt(0) == BYTE_ORDER_MARK ? 1 : 0;
        // The lexer treats all non-ASCII characters alike, so it reads a copy with one stand-in for each char. Its
        // offsets then count chars, not code points, and it stays on its cached path.
        char[] ascii = text.toCharArray();
        IntStream.Builder starts = IntStream.builder().add(first);
        for (int i = 0; i < ascii.length; i++) {
            if (ascii[i] > LAST_ASCII) {
                ascii[i] = i < first ? ' ' : LAST_ASCII;
            } else if (ascii[i] == '\n' || (ascii[i] == '\r' && !text.startsWith("\n", i + 1))) {
                starts.add(i + 1);
            }
        }
        this.lineStarts = starts.build().toArray();
        this.lexer = new MillraceLexer(CharStreams.fromString(new String(ascii)));
    }

    /** The next token, directives included; EOF at the end. */
    Token next() {
        Token token = lexer.nextToken();
        int start = token.getStartIndex();
        if (token.getType() == Token.EOF) {
            return token(Token.EOF, "", start, start);
        }
        int end = token.getType() == MillraceLexer.UNRECOGNIZED
                ? text.offsetByCodePoints(start, 1)
                : token.getStopIndex() + 1;
        return token(token.getType(), text.substring(start, end), start, end);
    }

    static Token token(int type, String text, int start, int end) {
        CommonToken token = new CommonToken(type, text);
        token.setStartIndex(start);
        token.setStopIndex(end - 1);
        return token;
    }

    static int end(Token token) {
        return token.getStopIndex() + 1;
    }

    /** The character at an offset, or a space outside the text. */
    char charAt(int offset) {
        return offset >= 0 && offset < text.length() ? text.charAt(offset) : ' ';
    }

    String text(int start, int end) {
        return text.substring(start, end);
    }

    Span span(Token first, Token last) {
        int start = first.getStartIndex();
        int found = Arrays.binarySearch(lineStarts, start);
        int line = found >= 0 ? found : Math.max(0, -found - 2);
        return new Span(start, end(last), line + 1, Math.max(0, start - lineStarts[line]) + 1);
    }

    Span span(Token token) {
        return span(token, token);
    }

    Span span(ParserRuleContext node) {
        return span(node.getStart(), node.getStop());
    }
}
