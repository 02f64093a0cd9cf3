package io.millrace.sql.error;

/**
 * A stretch of a script.
 *
 * @param start index of its first {@code char}
 * @param end index just past its last {@code char}
 * @param line line of the start, from 1
 * @param column column of the start, from 1
 */
public record Span(int start, int end, int line, int column) {
    /** For what has no place in any script. */
    public static final Span NONE = new Span(0, 0, 0, 0);

    public boolean isKnown() {
        return line > 0;
    }

    /** From the start of this span to the end of a later one. */
    public Span to(Span last) {
        return new Span(start, Math.max(end, last.end), line, column);
    }
}
