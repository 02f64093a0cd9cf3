package io.millrace.runtime.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import io.millrace.planner.expr.Scalars;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.Row;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the text of a number, a time or base64 into one column, or only checks it if the column is unwanted. The text
 * formats share it, so they accept the same spellings. Nothing is rounded or wrapped to make it fit.
 */
final class ScalarParser {
    /** Converting digits takes quadratic time, so their number is bounded, with room for the widest DECIMAL. */
    static final int MAX_NUMBER_LENGTH = 1100;

    private static final int MAX_LONG_DIGITS = 18;
    private static final long MILLIS_PER_DAY = 86_400_000;
    private static final long[] POWERS_OF_TEN = LongStream.iterate(1, power -> power * 10)
            .limit(MAX_LONG_DIGITS + 1)
            .toArray();

    private final SqlType type;
    private final int target;
    private final long minimum;
    private final long maximum;
    private char[] characters = {};

    ScalarParser(SqlType type, int target) {
        this.type = type;
        this.target = target;
        boolean narrow = type.kind() == Kind.INTEGER || type.kind() == Kind.DATE;
        minimum = type.kind() == Kind.TIME ? 0 : narrow ? Integer.MIN_VALUE : Long.MIN_VALUE;
        maximum = type.kind() == Kind.TIME ? MILLIS_PER_DAY : narrow ? Integer.MAX_VALUE : Long.MAX_VALUE;
    }

    static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    static void checkLength(int from, int to) {
        if (to - from > MAX_NUMBER_LENGTH) {
            throw new FormatException("a number or time has more than " + MAX_NUMBER_LENGTH + " characters");
        }
    }

    void parse(byte[] bytes, int from, int to, Row row) {
        if (type.kind() == Kind.BYTES) {
            parseBase64(bytes, from, to, row);
            return;
        }
        checkLength(from, to);
        if (type instanceof DecimalType decimal) {
            BigDecimal value = parseDecimal(bytes, from, to, decimal);
            if (target >= 0) {
                row.setObject(target, value);
            }
        } else if (type.kind() == Kind.DOUBLE) {
            double value = parseDouble(bytes, from, to);
            if (target >= 0) {
                row.setDouble(target, value);
            }
        } else {
            setInteger(isInteger(bytes, from, to) ? parseLong(bytes, from, to) : parseTime(bytes, from, to), row);
        }
    }

    /** For an integer or time column, given a well-formed JSON number. The fraction is dropped, as by CAST. */
    void parseWholePart(byte[] bytes, int from, int to, Row row) {
        if (isInteger(bytes, from, to)) {
            setInteger(parseLong(bytes, from, to), row);
            return;
        }
        BigDecimal value = parseBig(bytes, from, to);
        long wholeDigits = Scalars.wholeDigits(value);
        if (wholeDigits > MAX_LONG_DIGITS + 1
                || (wholeDigits > 0 && value.toBigInteger().bitLength() >= Long.SIZE)) {
            throw outOfRange();
        }
        setInteger(wholeDigits > 0 ? value.longValue() : 0, row);
    }

    void setInteger(long value, Row row) {
        if (value < minimum || value > maximum) {
            throw outOfRange();
        }
        if (target >= 0) {
            row.setLong(target, value);
        }
    }

    private static int skipSign(byte[] bytes, int from, int to) {
        return from < to && (bytes[from] == '-' || bytes[from] == '+') ? from + 1 : from;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    static boolean isInteger(byte[] bytes, int from, int to) {
        int first = skipSign(bytes, from, to);
        int at = first;
        while (at < to && isDigit(bytes[at])) {
            at++;
        }
        return at == to && at > first;
    }

    private long parseLong(byte[] bytes, int from, int to) {
        try {
            // Summed below zero, where there is room for one more number.
            long negated = 0;
            for (int at = skipSign(bytes, from, to); at < to; at++) {
                negated = Math.subtractExact(Math.multiplyExact(negated, 10), bytes[at] - '0');
            }
            return bytes[from] == '-' ? negated : Math.negateExact(negated);
        } catch (ArithmeticException overflow) {
            throw outOfRange();
        }
    }

    private long parseTime(byte[] bytes, int from, int to) {
        String text = new String(bytes, from, to - from, ISO_8859_1);
        try {
            return switch (type.kind()) {
                case DATE -> IsoTimes.epochDay(text);
                case TIME -> IsoTimes.millisOfDay(text);
                case TIMESTAMP -> IsoTimes.epochMillis(text);
                default -> throw invalid();
            };
        } catch (DateTimeException | ArithmeticException unreadable) {
            throw invalid();
        }
    }

    private double parseDouble(byte[] bytes, int from, int to) {
        double value;
        try {
            value = NumberInput.parseDouble(widen(bytes, from, to), 0, to - from, true);
        } catch (NumberFormatException unreadable) {
            throw invalid();
        }
        if (Double.isInfinite(value) && !new String(characters, 0, to - from).contains("Infinity")) {
            throw outOfRange();
        }
        return value;
    }

    /** May give null if the column is unwanted. */
    private @Nullable BigDecimal parseDecimal(byte[] bytes, int from, int to, DecimalType decimal) {
        long unscaled = 0;
        int digits = 0;
        int point = -1;
        int at = skipSign(bytes, from, to);
        for (; at < to; at++) {
            if (isDigit(bytes[at])) {
                unscaled = unscaled * 10 + (bytes[at] - '0');
                digits++;
            } else if (bytes[at] == '.' && point < 0) {
                point = digits;
            } else {
                break;
            }
        }
        int padding = decimal.scale() - (point < 0 ? 0 : digits - point);
        if (at < to || digits == 0 || padding < 0 || padding > MAX_LONG_DIGITS - digits) {
            return fit(parseBig(bytes, from, to), decimal);
        }
        unscaled *= POWERS_OF_TEN[padding];
        if (decimal.precision() <= MAX_LONG_DIGITS && unscaled >= POWERS_OF_TEN[decimal.precision()]) {
            throw outOfRange();
        }
        return target < 0 ? null : BigDecimal.valueOf(bytes[from] == '-' ? -unscaled : unscaled, decimal.scale());
    }

    /** Looks at the exponent before scaling, which for {@code 1e999999999} would take hours. */
    static BigDecimal fit(BigDecimal value, DecimalType decimal) {
        if (value.signum() == 0) {
            return BigDecimal.valueOf(0, decimal.scale());
        }
        if (Scalars.wholeDigits(value) > decimal.precision() - decimal.scale()) {
            throw outOfRange(decimal);
        }
        if (Scalars.wholeDigits(value) > -decimal.scale()) {
            BigDecimal scaled = value.setScale(decimal.scale(), RoundingMode.DOWN);
            if (scaled.compareTo(value) == 0) {
                return scaled;
            }
        }
        throw new FormatException("the number would have to be rounded to fit " + decimal);
    }

    private BigDecimal parseBig(byte[] bytes, int from, int to) {
        try {
            return new BigDecimal(widen(bytes, from, to), 0, to - from);
        } catch (NumberFormatException unreadable) {
            throw invalid();
        }
    }

    private char[] widen(byte[] bytes, int from, int to) {
        if (from == to) {
            throw invalid();
        }
        if (characters.length < to - from) {
            characters = new char[2 * (to - from)];
        }
        for (int at = from; at < to; at++) {
            characters[at - from] = (char) (bytes[at] & 0xFF);
        }
        return characters;
    }

    private void parseBase64(byte[] bytes, int from, int to, Row row) {
        int at = from;
        while (at < to && isBase64(bytes[at])) {
            at++;
        }
        int lastGroup = (at - from) % 4;
        boolean padded = lastGroup > 1 && to - at == 4 - lastGroup && bytes[at] == '=' && bytes[to - 1] == '=';
        if (lastGroup == 1 || (at < to && !padded)) {
            throw new FormatException("the text is not base64");
        }
        if (target >= 0) {
            row.setObject(target, Base64.getDecoder().decode(ByteBuffer.wrap(bytes, from, to - from)));
        }
    }

    private static boolean isBase64(byte character) {
        int lowerCase = character | 0x20;
        return (lowerCase >= 'a' && lowerCase <= 'z') || isDigit(character) || character == '+' || character == '/';
    }

    private FormatException invalid() {
        return new FormatException("the text is not a valid " + type);
    }

    private FormatException outOfRange() {
        return outOfRange(type);
    }

    private static FormatException outOfRange(SqlType type) {
        return new FormatException("the number is out of range for " + type);
    }
}
