package io.millrace.cli.load;

import io.millrace.cli.load.LoadOptions.DecimalMark;
import java.math.BigInteger;
import java.text.Normalizer;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as people write them: {@code 1,234.5}, {@code 1 234,5}, {@code 1'234}, {@code (12)}, {@code 12-}. */
final class NumberText {
    private static final int LONGEST = 400;
    private static final Pattern POINT = pattern("\\.", ",");
    private static final Pattern COMMA = pattern(",", "\\.");
    private static final Pattern NOT_DIGIT = Pattern.compile("\\D");

    private NumberText() {}

    /** Groups are of three digits, or in India of two before the last. */
    private static Pattern pattern(String decimal, String thousands) {
        return Pattern.compile("(?<whole>\\d*|[1-9]\\d{0,2}(?<mark>[ '’" + thousands + "])(?:\\d{3}\\k<mark>)*\\d{3}"
                + "|[1-9]\\d?(?:" + thousands + "\\d\\d)+" + thousands + "\\d{3})"
                + "(?:" + decimal + "(?<fraction>\\d*))?(?<exponent>[eE][-+]?\\d{1,4})?");
    }

    /** The number as JSON spells it, or null if the text is none under this mark. */
    static @Nullable String read(String text, DecimalMark mark) {
        if (text.length() > LONGEST) {
            return null;
        }
        if (isPlain(text, mark == DecimalMark.POINT)) {
            return text;
        }
        String rest = Normalizer.normalize(text, Normalizer.Form.NFKC)
                .replace('−', '-')
                .replace('–', '-');
        String sign = "-";
        if (rest.startsWith("(") && rest.endsWith(")")) {
            rest = rest.substring(1, rest.length() - 1);
        } else if (rest.startsWith("-")) {
            rest = rest.substring(1);
        } else if (rest.endsWith("-")) {
            rest = rest.substring(0, rest.length() - 1);
        } else {
            sign = "";
            rest = rest.startsWith("+") ? rest.substring(1) : rest;
        }
        Matcher parts = (mark == DecimalMark.POINT ? POINT : COMMA).matcher(rest);
        if (!parts.matches()) {
            return null;
        }
        String whole = NOT_DIGIT.matcher(parts.group("whole")).replaceAll("");
        String fraction = Objects.toString(parts.group("fraction"), "");
        if (whole.isEmpty() && fraction.isEmpty()) {
            return null;
        }
        return sign
                + new BigInteger("0" + whole)
                + (fraction.isEmpty() ? "" : "." + fraction)
                + Objects.toString(parts.group("exponent"), "");
    }

    /** Whether it is already JSON, as most cells are. */
    private static boolean isPlain(String text, boolean mayHavePoint) {
        int start = text.startsWith("-") ? 1 : 0;
        int point = digitsEnd(text, start);
        if (point == start || (point > start + 1 && text.charAt(start) == '0')) {
            return false;
        }
        return point == text.length()
                || (mayHavePoint
                        && text.charAt(point) == '.'
                        && point + 1 < text.length()
                        && digitsEnd(text, point + 1) == text.length());
    }

    private static int digitsEnd(String text, int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return at;
    }
}
