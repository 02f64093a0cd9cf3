package io.millrace.cli.display;

import java.util.ArrayList;
import java.util.List;
import org.jline.utils.WCWidth;

/** Measures text in terminal cells, where a character may take none, one or two. */
public final class TextWidth {
    private TextWidth() {}

    public static int of(String text) {
        return text.codePoints().map(TextWidth::of).sum();
    }

    private static int of(int codePoint) {
        return Math.max(0, WCWidth.wcwidth(codePoint));
    }

    /** The text if it fits, or else as much as does with an ellipsis. */
    static String cut(String text, int width) {
        if (of(text) <= width) {
            return text;
        }
        int end = 0;
        for (int used = of(text.codePointAt(0)); used < width; used += of(text.codePointAt(end))) {
            end = text.offsetByCodePoints(end, 1);
        }
        return text.substring(0, end) + "…";
    }

    /** Breaks the text into lines of at most the width, after a space or comma where it can. Nothing is dropped. */
    static List<String> wrap(String text, int width) {
        List<String> lines = new ArrayList<>();
        int start = 0;
        int used = 0;
        int lastBreak = 0;
        int at = 0;
        while (at < text.length()) {
            int c = text.codePointAt(at);
            if (used + of(c) > width && at > start) {
                int end = lastBreak > start ? lastBreak : at;
                lines.add(text.substring(start, end));
                start = end;
                used = of(text.substring(start, at));
            } else {
                used += of(c);
                at += Character.charCount(c);
                lastBreak = c == ' ' || c == ',' ? at : lastBreak;
            }
        }
        lines.add(text.substring(start));
        return lines;
    }
}
