package io.millrace.sql.error;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An error to show to the user: a code, a place, the cause in their terms and perhaps a hint. {@link #getMessage} is
 * the cause alone.
 */
public final class SqlException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int EXCERPT_WIDTH = 100;
    private static final int EXCERPT_LEAD = 40;
    private static final String CUT = "...";

    private final ErrorCode code;
    private final transient Span span;
    private final String reason;
    private final @Nullable String hint;

    private SqlException(ErrorCode code, Span span, String reason, @Nullable String hint, @Nullable Throwable cause) {
        super(reason, cause);
        this.code = code;
        this.span = span;
        this.reason = reason;
        this.hint = hint;
    }

    public static Builder at(Span span, ErrorCode code) {
        return new Builder(span, code);
    }

    /** Starts an error that has no place in a script. */
    public static Builder of(ErrorCode code) {
        return at(Span.NONE, code);
    }

    /** An error that still lacks its cause. */
    public record Builder(Span span, ErrorCode code) {
        /** The cause starts in lower case and has no full stop. Users' text belongs in the arguments. */
        public SqlException because(String format, @Nullable Object... arguments) {
            return new SqlException(code, span, String.format(Locale.ROOT, format, arguments), null, null);
        }
    }

    /** A copy with a hint, which is a full sentence. */
    public SqlException hint(String format, @Nullable Object... arguments) {
        return new SqlException(code, span, reason, String.format(Locale.ROOT, format, arguments), getCause());
    }

    /** A copy that hints at the candidate closest to a misspelt name, or this error if none is close. */
    public SqlException suggest(String name, Iterable<String> candidates) {
        return Suggestions.closest(name, candidates)
                .map(closest -> hint("Did you mean %s?", closest))
                .orElse(this);
    }

    /** A copy that keeps the failure behind it, for the log. */
    public SqlException causedBy(Throwable cause) {
        return new SqlException(code, span, reason, hint, cause);
    }

    /** A copy placed at the span, or this error if it has a place already. */
    public SqlException orAt(Span fallback) {
        return span.isKnown() ? this : new SqlException(code, fallback, reason, hint, getCause());
    }

    public ErrorCode code() {
        return code;
    }

    public Span span() {
        return span;
    }

    public @Nullable String hint() {
        return hint;
    }

    @Override
    public String getMessage() {
        return reason;
    }

    /**
     * The error as a person should see it: code, place and cause, the line of the script with carets beneath, then the
     * hint. Control characters are replaced, so the result is safe for a terminal or a log.
     */
    public String render(String script) {
        StringBuilder out = new StringBuilder(code.name());
        if (span.isKnown()) {
            out.append(" at ").append(span.line()).append(':').append(span.column());
        }
        out.append(": ").append(printable(reason));
        if (span.isKnown() && span.start() <= script.length() && !script.isEmpty()) {
            appendExcerpt(out, script);
        }
        if (hint != null) {
            out.append("\nHint: ").append(printable(hint));
        }
        return out.toString();
    }

    private void appendExcerpt(StringBuilder out, String script) {
        int start = span.start();
        int lineStart = start;
        while (lineStart > 0 && !isLineBreak(script.charAt(lineStart - 1))) {
            lineStart--;
        }
        if (lineStart == 0 && start > 0 && script.charAt(0) == '\uFEFF') {
            lineStart = 1;
        }
        int lineEnd = start;
        while (lineEnd < script.length() && !isLineBreak(script.charAt(lineEnd))) {
            lineEnd++;
        }
        int window = Math.max(lineStart, Math.min(start - EXCERPT_LEAD, lineEnd - EXCERPT_WIDTH));
        // A cut is worth making only if it saves more than its mark takes.
        int from = window - lineStart > CUT.length() ? window : lineStart;
        int to = lineEnd - window > EXCERPT_WIDTH + CUT.length() ? window + EXCERPT_WIDTH : lineEnd;
        String before = (from > lineStart ? CUT : "") + printable(script.substring(from, start));
        int carets = script.codePointCount(start, Math.max(start, Math.min(span.end(), to)));
        out.append("\n  ").append(before).append(printable(script.substring(start, to)));
        out.append(to < lineEnd ? CUT : "").append("\n  ");
        out.append(" ".repeat(before.codePointCount(0, before.length()))).append("^".repeat(Math.max(1, carets)));
    }

    private static boolean isLineBreak(char c) {
        return c == '\n' || c == '\r';
    }

    /** One code point for one, so that the carets stay aligned. */
    private static String printable(String text) {
        StringBuilder out = new StringBuilder(text.length());
        text.codePoints()
                .forEach(c -> out.appendCodePoint(
                        switch (Character.getType(c)) {
                            case Character.CONTROL, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                                Character.isWhitespace(c) ? ' ' : '\uFFFD';
                            case Character.FORMAT, Character.SURROGATE -> '\uFFFD';
                            default -> c;
                        }));
        return out.toString();
    }
}
