package io.millrace.planner.function.builtin;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Functions of text. Lengths and positions count UTF-16 units, from 1. */
public final class StringFunctions {
    private static final int ESCAPE_LENGTH = 6;

    private StringFunctions() {}

    @SqlFunction(name = "LEN", doc = "The length, in UTF-16 units or bytes.", example = "LEN('weir')", result = "4")
    public static int len(String text) {
        return text.length();
    }

    @SqlFunction(name = "UCASE", doc = "Converts text to upper case.", example = "UCASE('weir')", result = "WEIR")
    public static String ucase(String text) {
        return text.toUpperCase(Locale.ROOT);
    }

    @SqlFunction(name = "LCASE", doc = "Converts text to lower case.", example = "LCASE('Weir')", result = "weir")
    public static String lcase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    @SqlFunction(
            name = "INITCAP",
            doc = "Capitalises each word and drops leading white space.",
            example = "INITCAP('old MILL')",
            result = "Old Mill")
    public static String initCap(String text) {
        StringBuilder out = new StringBuilder(text.length());
        boolean startsWord = true;
        for (int character : lcase(text.stripLeading()).codePoints().toArray()) {
            out.appendCodePoint(startsWord ? Character.toUpperCase(character) : character);
            startsWord = Character.isWhitespace(character);
        }
        return out.toString();
    }

    @SqlFunction(
            name = "TRIM",
            doc = "Strips spaces and control characters from both ends.",
            example = "TRIM(' weir ')",
            result = "weir")
    public static String trim(String text) {
        return text.trim();
    }

    @SqlFunction(
            name = "CONCAT",
            doc = "Joins its arguments, skipping NULLs.",
            example = "CONCAT('mill', NULL, 'race')",
            result = "millrace")
    public static String concat(@AcceptsNull @Nullable String... parts) {
        return join("", Arrays.asList(parts));
    }

    @SqlFunction(
            name = "CONCAT_WS",
            doc = "Joins its arguments with a separator, skipping NULLs.",
            example = "CONCAT_WS('-', 'a', NULL, 'b')",
            result = "a-b")
    public static String concatWs(String separator, @AcceptsNull @Nullable String... parts) {
        if (parts.length == 0) {
            throw new EvaluationException("there is nothing to join");
        }
        return join(separator, Arrays.asList(parts));
    }

    static String join(String separator, List<@Nullable String> parts) {
        StringJoiner joined = new StringJoiner(separator);
        for (String part : parts) {
            if (part != null) {
                Limits.length(joined.add(part).length());
            }
        }
        return joined.toString();
    }

    @SqlFunction(
            name = "SUBSTRING",
            doc = "The part from a position on, which counts from the end if negative.",
            example = "SUBSTRING('millrace', 5, 3)",
            result = "rac")
    public static String substring(String text, int position) {
        return substring(text, position, Integer.MAX_VALUE);
    }

    @SqlFunction(name = "SUBSTRING")
    public static String substring(String text, int position, int length) {
        int start = position < 0
                ? Math.max(text.length() + position, 0)
                : Math.min(Math.max(position - 1, 0), text.length());
        return text.substring(start, start + Math.min(Math.max(length, 0), text.length() - start));
    }

    @SqlFunction(
            name = "INSTR",
            doc =
                    "The position of the nth occurrence of a part, or 0. The search begins at a position, and runs backwards from the end if that is negative. A NULL string gives 0.",
            example = "INSTR('millrace', 'l', 1, 2)",
            result = "4")
    public static int instr(@AcceptsNull @Nullable String text, @AcceptsNull @Nullable String part) {
        return instr(text, part, 1, 1);
    }

    @SqlFunction(name = "INSTR")
    public static int instr(@AcceptsNull @Nullable String text, @AcceptsNull @Nullable String part, int position) {
        return instr(text, part, position, 1);
    }

    @SqlFunction(name = "INSTR")
    public static int instr(
            @AcceptsNull @Nullable String text, @AcceptsNull @Nullable String part, int position, int nth) {
        if (text == null || part == null || Math.abs((long) position) > text.length() || nth < 1) {
            return 0;
        }
        boolean backwards = position < 0;
        int from = backwards ? text.length() + position + 1 - part.length() : Math.max(position - 1, 0);
        for (int remaining = nth; from >= 0 && from <= text.length(); remaining--) {
            int found = backwards ? text.lastIndexOf(part, from) : text.indexOf(part, from);
            if (found < 0 || remaining == 1) {
                return found + 1;
            }
            from = backwards ? found - 1 : found + 1;
        }
        return 0;
    }

    @SqlFunction(
            name = "REPLACE",
            doc = "Replaces every occurrence of a part.",
            example = "REPLACE('a-b-c', '-', '+')",
            result = "a+b+c")
    public static String replace(String text, String part, String replacement) {
        if (replacement.length() > part.length()) {
            long count = part.isEmpty()
                    ? text.length() + 1L
                    : (text.length() - text.replace(part, "").length()) / part.length();
            Limits.length(text.length() + count * (replacement.length() - part.length()));
        }
        return text.replace(part, replacement);
    }

    @SqlFunction(
            name = "LPAD",
            doc = "Pads on the left, or cuts, to a length. An empty pad or a negative length gives NULL.",
            example = "LPAD('7', 3, '0')",
            result = "007")
    public static @Nullable String lpad(String text, int length, String pad) {
        return pad(text, length, pad, true);
    }

    @SqlFunction(
            name = "RPAD",
            doc = "Pads on the right, or cuts, to a length. An empty pad or a negative length gives NULL.",
            example = "RPAD('7', 4, 'ab')",
            result = "7aba")
    public static @Nullable String rpad(String text, int length, String pad) {
        return pad(text, length, pad, false);
    }

    private static @Nullable String pad(String text, int length, String pad, boolean left) {
        if (length < 0 || pad.isEmpty()) {
            return null;
        }
        if (length <= text.length()) {
            return text.substring(0, length);
        }
        int missing = Limits.length(length) - text.length();
        String padding = pad.repeat(missing / pad.length()) + pad.substring(0, missing % pad.length());
        return left ? padding + text : text + padding;
    }

    @SqlFunction(
            name = "SPLIT",
            doc = "Cuts at a delimiter and keeps empty pieces. An empty delimiter gives single characters.",
            example = "SPLIT('a,,b', ',')",
            result = "[a, , b]")
    public static List<String> split(String text, String delimiter) {
        List<String> pieces = new ArrayList<>();
        int from = 0;
        while (true) {
            int end = delimiter.isEmpty() ? afterCharacter(text, from) : text.indexOf(delimiter, from);
            pieces.add(text.substring(from, end < 0 ? text.length() : end));
            Limits.elements(pieces.size());
            if (end < 0) {
                return pieces;
            }
            from = end + delimiter.length();
        }
    }

    /** Where the next character starts, or -1 if there is none. */
    private static int afterCharacter(String text, int from) {
        int end = from < text.length() ? text.offsetByCodePoints(from, 1) : from;
        return end < text.length() ? end : -1;
    }

    @SqlFunction(
            name = "SPLIT_TO_MAP",
            doc =
                    "Reads key-value pairs. The last of equal keys wins, and entries without a value are skipped. Empty or equal delimiters give NULL.",
            example = "SPLIT_TO_MAP('a=1;b=2', ';', '=')",
            result = "{a=1, b=2}")
    public static @Nullable Map<String, String> splitToMap(String text, String entryDelimiter, String valueDelimiter) {
        if (entryDelimiter.isEmpty() || valueDelimiter.isEmpty() || entryDelimiter.equals(valueDelimiter)) {
            return null;
        }
        Map<String, String> map = new HashMap<>();
        for (String entry : split(text, entryDelimiter)) {
            List<String> parts = split(entry, valueDelimiter);
            if (parts.size() > 1) {
                map.put(parts.get(0), parts.get(1));
            }
        }
        return map;
    }

    @SqlFunction(
            name = "CHR",
            doc = "The character of a code point, or of Java's Unicode escapes. Anything else gives NULL.",
            example = "CHR(77)",
            result = "M")
    public static @Nullable String chr(int codePoint) {
        return Character.isValidCodePoint(codePoint) ? Character.toString(codePoint) : null;
    }

    @SqlFunction(name = "CHR")
    public static @Nullable String chr(String escapes) {
        if (escapes.length() < ESCAPE_LENGTH || !escapes.startsWith("\\u")) {
            return null;
        }
        StringBuilder out = new StringBuilder();
        int at = 0;
        while (at < escapes.length()) {
            boolean escaped = escapes.startsWith("\\u", at) && at + ESCAPE_LENGTH <= escapes.length();
            out.append(
                    escaped ? (char) HexFormat.fromHexDigits(escapes, at + 2, at + ESCAPE_LENGTH) : escapes.charAt(at));
            at += escaped ? ESCAPE_LENGTH : 1;
        }
        return out.toString();
    }

    @SqlFunction(name = "ELT", doc = "The nth of the strings, or NULL.", example = "ELT(2, 'a', 'b')", result = "b")
    public static @Nullable String elt(int n, @AcceptsNull @Nullable String... strings) {
        return n >= 1 && n <= strings.length ? strings[n - 1] : null;
    }

    @SqlFunction(
            name = "FIELD",
            doc = "The position of the first equal candidate, or 0, as also for NULL.",
            example = "FIELD('b', 'a', 'b')",
            result = "2")
    public static int field(@AcceptsNull @Nullable String text, @AcceptsNull @Nullable String... candidates) {
        return text == null ? 0 : Arrays.asList(candidates).indexOf(text) + 1;
    }
}
