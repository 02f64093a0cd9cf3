package io.millrace.planner.function.builtin;

import io.millrace.extension.EvaluationException;
import io.millrace.sql.Limit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A user's regular expression, with Java's meaning and a bounded cost. Where RE2 is sure to give the same answer it
 * does the matching, without backtracking; elsewhere Java's engine does, under a limit of steps.
 */
public final class Regex {
    /** RE2 spells counted repetition out, so nested counts multiply its size. */
    private static final long MAX_REPETITION = 1_000;

    private static final long STEPS_PER_CHARACTER = 100;

    /** Syntax that both engines take but read differently: nested classes, some escapes and a flag. */
    private static final Pattern READ_DIFFERENTLY = Pattern.compile("&&|\\[[^\\]]*\\[|\\\\[v0-9]|\\(\\?[a-zA-Z-]*U");

    private static final Pattern COUNT = Pattern.compile("(\\d{1,9}),?}");

    private final Pattern backtracking;
    private final com.google.re2j.@Nullable Pattern linear;

    private Regex(String pattern) {
        backtracking = Pattern.compile(pattern);
        linear = compileLinear(pattern);
    }

    public static Regex of(String pattern) {
        if (pattern.length() > Limit.PATTERN_LENGTH.get()) {
            throw new EvaluationException(Limit.PATTERN_LENGTH.refusal("the pattern has more than %d characters"));
        }
        try {
            return new Regex(pattern);
        } catch (PatternSyntaxException malformed) {
            throw new EvaluationException(
                    "bad pattern " + EvaluationException.quote(pattern) + ": " + malformed.getDescription());
        }
    }

    private static com.google.re2j.@Nullable Pattern compileLinear(String pattern) {
        double repetition = COUNT.matcher(pattern)
                .results()
                .mapToDouble(count -> Math.max(1, Integer.parseInt(count.group(1))))
                .reduce(1, (a, b) -> a * b);
        if (repetition > MAX_REPETITION || READ_DIFFERENTLY.matcher(pattern).find()) {
            return null;
        }
        try {
            return com.google.re2j.Pattern.compile(pattern);
        } catch (com.google.re2j.PatternSyntaxException | StackOverflowError inexpressible) {
            return null;
        }
    }

    /** The matches in one text, from left to right. */
    interface Matches {
        boolean find();

        int start();

        int end();

        @Nullable
        String group(int number);

        @Nullable
        String group(String name);
    }

    int groupCount() {
        return backtracking.matcher("").groupCount();
    }

    Matches matches(String text) {
        return linear != null && isPlain(text)
                ? new Linear(linear.matcher(text))
                : new Backtracking(backtracking.matcher(new Metered(text)));
    }

    /** The engines disagree on line ends, on vertical tabs, and on case and word boundaries outside ASCII. */
    private static boolean isPlain(String text) {
        for (int at = 0; at < text.length(); at++) {
            char character = text.charAt(at);
            if (character > '~' || (character >= '\n' && character <= '\r')) {
                return false;
            }
        }
        return true;
    }

    private record Linear(com.google.re2j.Matcher matcher) implements Matches {
        @Override
        public boolean find() {
            return matcher.find();
        }

        @Override
        public int start() {
            return matcher.start();
        }

        @Override
        public int end() {
            return matcher.end();
        }

        @Override
        public @Nullable String group(int number) {
            return matcher.group(number);
        }

        @Override
        public @Nullable String group(String name) {
            return matcher.group(name);
        }
    }

    private record Backtracking(Matcher matcher) implements Matches {
        @Override
        public boolean find() {
            try {
                return matcher.find();
            } catch (StackOverflowError deep) {
                throw new EvaluationException("the pattern backtracks too deeply on this text");
            }
        }

        @Override
        public int start() {
            return matcher.start();
        }

        @Override
        public int end() {
            return matcher.end();
        }

        @Override
        public @Nullable String group(int number) {
            return matcher.group(number);
        }

        @Override
        public @Nullable String group(String name) {
            return matcher.group(name);
        }
    }

    /** Counts each look at a character as a step. */
    private static final class Metered implements CharSequence {
        private final String text;
        private long stepsLeft;

        Metered(String text) {
            this.text = text;
            stepsLeft = Limit.PATTERN_STEPS.get() + STEPS_PER_CHARACTER * text.length();
        }

        @Override
        public char charAt(int index) {
            if (--stepsLeft < 0) {
                throw new EvaluationException(
                        Limit.PATTERN_STEPS.refusal("the pattern backtracks on this text for more than %d steps"));
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
