package io.millrace.planner.function.builtin;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Functions of regular expressions. */
public final class RegexFunctions {
    private RegexFunctions() {}

    @SqlFunction(
            name = "REGEXP_LIKE",
            doc = "Whether the pattern matches any part of the text.",
            example = "REGEXP_LIKE('pp. 12-34', '\\d-\\d')",
            result = "true")
    public static boolean like(String text, Regex pattern) {
        return pattern.matches(text).find();
    }

    @SqlFunction(
            name = "REGEXP_EXTRACT",
            doc = "The first match, or one of its groups. NULL if there is none.",
            example = "REGEXP_EXTRACT('(\\d+)-(\\d+)', 'pp. 12-34', 2)",
            result = "34")
    public static @Nullable String extract(Regex pattern, String text) {
        return extract(pattern, text, 0);
    }

    @SqlFunction(name = "REGEXP_EXTRACT")
    public static @Nullable String extract(Regex pattern, String text, int group) {
        Regex.Matches matches = pattern.matches(text);
        return group <= pattern.groupCount() && matches.find() ? matches.group(group) : null;
    }

    @SqlFunction(
            name = "REGEXP_EXTRACT_ALL",
            doc = "Every match, or one group of each. NULL if there is no such group.",
            example = "REGEXP_EXTRACT_ALL('\\d+', 'pp. 12-34')",
            result = "[12, 34]")
    public static @Nullable List<String> extractAll(Regex pattern, String text) {
        return extractAll(pattern, text, 0);
    }

    @SqlFunction(name = "REGEXP_EXTRACT_ALL")
    public static @Nullable List<String> extractAll(Regex pattern, String text, int group) {
        if (group > pattern.groupCount()) {
            return null;
        }
        List<String> found = new ArrayList<>();
        long length = 0;
        for (Regex.Matches matches = pattern.matches(text); matches.find(); ) {
            String match = matches.group(group);
            found.add(match);
            Limits.elements(found.size());
            length = Limits.length(length + (match == null ? 0 : match.length()));
        }
        return found;
    }

    @SqlFunction(
            name = "REGEXP_REPLACE",
            doc = "Replaces every match. In the replacement, $1 or ${name} is a group and a backslash escapes.",
            example = "REGEXP_REPLACE('12-34', '(\\d+)-(\\d+)', '$2-$1')",
            result = "34-12")
    public static String replace(String text, Regex pattern, String replacement) {
        StringBuilder out = new StringBuilder();
        int copied = 0;
        for (Regex.Matches matches = pattern.matches(text); matches.find(); copied = matches.end()) {
            out.append(text, copied, matches.start());
            expand(replacement, matches, pattern.groupCount(), out);
        }
        return out.append(text, copied, text.length()).toString();
    }

    private static void expand(String replacement, Regex.Matches match, int groups, StringBuilder out) {
        int at = 0;
        while (at < replacement.length()) {
            char character = replacement.charAt(at++);
            if (character == '$') {
                at = appendGroup(replacement, at, match, groups, out);
            } else if (character != '\\') {
                out.append(character);
            } else if (at < replacement.length()) {
                out.append(replacement.charAt(at++));
            } else {
                throw new EvaluationException("the replacement ends in a backslash");
            }
            Limits.length(out.length());
        }
    }

    /** Reads the reference after a dollar sign and returns where it ends. It takes digits while they name a group. */
    private static int appendGroup(String replacement, int start, Regex.Matches match, int groups, StringBuilder out) {
        int close = replacement.startsWith("{", start) ? replacement.indexOf('}', start) : -1;
        if (close >= 0) {
            out.append(Objects.toString(match.group(replacement.substring(start + 1, close)), ""));
            return close + 1;
        }
        int end = start;
        int group = 0;
        for (; end < replacement.length(); end++) {
            int digit = replacement.charAt(end) - '0';
            if (digit < 0 || digit > 9 || group * 10 + digit > groups) {
                break;
            }
            group = group * 10 + digit;
        }
        if (end == start) {
            throw new EvaluationException("a $ in the replacement names no group");
        }
        out.append(Objects.toString(match.group(group), ""));
        return end;
    }

    @SqlFunction(
            name = "REGEXP_SPLIT_TO_ARRAY",
            doc = "Cuts at every match. Empty pieces are kept, but not at the end if the pattern matches empty text.",
            example = "REGEXP_SPLIT_TO_ARRAY('a1b22c', '\\d+')",
            result = "[a, b, c]")
    public static List<String> split(String text, Regex pattern) {
        List<String> pieces = new ArrayList<>();
        int from = 0;
        for (Regex.Matches matches = pattern.matches(text); matches.find(); from = matches.end()) {
            if (matches.end() > 0) {
                pieces.add(text.substring(from, matches.start()));
                Limits.elements(pieces.size());
            }
        }
        pieces.add(text.substring(from));
        if (!text.isEmpty() && pattern.matches("").find()) {
            while (!pieces.isEmpty() && pieces.get(pieces.size() - 1).isEmpty()) {
                pieces.remove(pieces.size() - 1);
            }
        }
        return pieces;
    }
}
