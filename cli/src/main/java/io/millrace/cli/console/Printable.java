package io.millrace.cli.console;

import java.util.HexFormat;

/** Keeps users' text from acting on a terminal or forging a log line. */
public final class Printable {
    private Printable() {}

    /** The text on one line, with control characters written as Java would escape them. */
    public static String line(String text) {
        if (text.chars().noneMatch(Printable::isActive)) {
            return text;
        }
        StringBuilder out = new StringBuilder(text.length() + 8);
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                default -> out.append(isActive(c) ? unicodeEscape(c) : c);
            }
        }
        return out.toString();
    }

    /** For text that is meant to span lines, such as SQL or a plan. */
    public static String lines(String text) {
        return String.join(
                "\n", text.lines().map(row -> line(row.replace("\t", "    "))).toList());
    }

    public static String unicodeEscape(char c) {
        return "\\u" + HexFormat.of().toHexDigits(c);
    }

    /** Controls, Unicode's line breaks, and the marks that reorder the text around them. */
    public static boolean isActive(int c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    }
}
