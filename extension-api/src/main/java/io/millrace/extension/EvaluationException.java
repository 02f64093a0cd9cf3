package io.millrace.extension;

/** Says that a value is unfit for an operation. It has no stack trace, so that a flood of bad rows stays cheap. */
public final class EvaluationException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_QUOTED = 100;

    public EvaluationException(String reason) {
        super(reason, null, false, false);
    }

    /** Text from a row, in quotes and short enough for a message. */
    public static String quote(String text) {
        return "'" + (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text) + "'";
    }
}
