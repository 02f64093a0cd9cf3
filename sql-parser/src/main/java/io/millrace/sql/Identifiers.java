package io.millrace.sql;

import java.util.Locale;

/** How SQL reads names. {@link SqlPrinter#identifier} is the reverse. */
public final class Identifiers {
    private Identifiers() {}

    /** The name that the text stands for: upper-cased, unless it is in backquotes or double quotes. */
    public static String fold(String text) {
        return isQuoted(text) ? unquote(text) : text.toUpperCase(Locale.ROOT);
    }

    /** The name in the case it was written in, as topics and variables keep it. */
    static String keepCase(String text) {
        return isQuoted(text) ? unquote(text) : text;
    }

    /** Strips the quotes, of any kind, from a quoted text and halves the doubled ones inside. */
    static String unquote(String text) {
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }

    private static boolean isQuoted(String text) {
        return text.length() >= 2
                && (text.charAt(0) == '`' || text.charAt(0) == '"')
                && text.charAt(text.length() - 1) == text.charAt(0);
    }
}
