package io.millrace.planner.function.builtin;

import io.millrace.extension.AcceptsNull;
import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions that hide characters. */
public final class MaskFunctions {
    private static final Masks DEFAULT = new Masks("X", "x", "n", "-");

    private MaskFunctions() {}

    /** A null mask leaves its class of characters alone. */
    private record Masks(
            @Nullable String upper,
            @Nullable String lower,
            @Nullable String digit,
            @Nullable String other) {
        Masks {
            if (Stream.of(upper, lower, digit, other)
                    .anyMatch(mask -> mask != null && mask.codePointCount(0, mask.length()) != 1)) {
                throw new EvaluationException("a mask must be one character");
            }
        }

        /** Masks the characters that start from {@code from} and before {@code to}. */
        String apply(String text, int from, int to) {
            StringBuilder out = new StringBuilder(text.length());
            int at = 0;
            while (at < text.length()) {
                int character = text.codePointAt(at);
                String mask = at >= from && at < to ? maskFor(character) : null;
                out.appendCodePoint(mask == null ? character : mask.codePointAt(0));
                at += Character.charCount(character);
            }
            return out.toString();
        }

        private @Nullable String maskFor(int character) {
            return switch (Character.getType(character)) {
                case Character.UPPERCASE_LETTER -> upper;
                case Character.LOWERCASE_LETTER -> lower;
                case Character.DECIMAL_DIGIT_NUMBER -> digit;
                default -> other;
            };
        }
    }

    private static int checked(int count) {
        if (count < 0) {
            throw new EvaluationException("the number of characters is negative");
        }
        return count;
    }

    @SqlFunction(
            name = "MASK",
            doc =
                    "Replaces upper-case letters, lower-case letters, digits and all else with X, x, n and -, or with four given masks. A NULL mask leaves its class alone.",
            example = "MASK('Ab 1')",
            result = "Xx-n")
    public static String mask(String text) {
        return DEFAULT.apply(text, 0, text.length());
    }

    @SqlFunction(name = "MASK")
    public static String mask(
            String text,
            @AcceptsNull @Nullable String upper,
            @AcceptsNull @Nullable String lower,
            @AcceptsNull @Nullable String digit,
            @AcceptsNull @Nullable String other) {
        return new Masks(upper, lower, digit, other).apply(text, 0, text.length());
    }

    @SqlFunction(
            name = "MASK_LEFT",
            doc = "Masks the first characters, as MASK does.",
            example = "MASK_LEFT('12345', 2)",
            result = "nn345")
    public static String maskLeft(String text, int count) {
        return DEFAULT.apply(text, 0, checked(count));
    }

    @SqlFunction(name = "MASK_LEFT")
    public static String maskLeft(
            String text,
            int count,
            @AcceptsNull @Nullable String upper,
            @AcceptsNull @Nullable String lower,
            @AcceptsNull @Nullable String digit,
            @AcceptsNull @Nullable String other) {
        return new Masks(upper, lower, digit, other).apply(text, 0, checked(count));
    }

    @SqlFunction(
            name = "MASK_RIGHT",
            doc = "Masks the last characters.",
            example = "MASK_RIGHT('12345', 2)",
            result = "123nn")
    public static String maskRight(String text, int count) {
        return DEFAULT.apply(text, text.length() - checked(count), text.length());
    }

    @SqlFunction(name = "MASK_RIGHT")
    public static String maskRight(
            String text,
            int count,
            @AcceptsNull @Nullable String upper,
            @AcceptsNull @Nullable String lower,
            @AcceptsNull @Nullable String digit,
            @AcceptsNull @Nullable String other) {
        return new Masks(upper, lower, digit, other).apply(text, text.length() - checked(count), text.length());
    }

    @SqlFunction(
            name = "MASK_KEEP_LEFT",
            doc = "Masks all but the first characters.",
            example = "MASK_KEEP_LEFT('12345', 2)",
            result = "12nnn")
    public static String maskKeepLeft(String text, int count) {
        return DEFAULT.apply(text, checked(count), text.length());
    }

    @SqlFunction(name = "MASK_KEEP_LEFT")
    public static String maskKeepLeft(
            String text,
            int count,
            @AcceptsNull @Nullable String upper,
            @AcceptsNull @Nullable String lower,
            @AcceptsNull @Nullable String digit,
            @AcceptsNull @Nullable String other) {
        return new Masks(upper, lower, digit, other).apply(text, checked(count), text.length());
    }

    @SqlFunction(
            name = "MASK_KEEP_RIGHT",
            doc = "Masks all but the last characters.",
            example = "MASK_KEEP_RIGHT('12345', 2)",
            result = "nnn45")
    public static String maskKeepRight(String text, int count) {
        return DEFAULT.apply(text, 0, text.length() - checked(count));
    }

    @SqlFunction(name = "MASK_KEEP_RIGHT")
    public static String maskKeepRight(
            String text,
            int count,
            @AcceptsNull @Nullable String upper,
            @AcceptsNull @Nullable String lower,
            @AcceptsNull @Nullable String digit,
            @AcceptsNull @Nullable String other) {
        return new Masks(upper, lower, digit, other).apply(text, 0, text.length() - checked(count));
    }
}
