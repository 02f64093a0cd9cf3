package io.millrace.planner.expr;

import static java.util.stream.Collectors.joining;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.Struct;
import io.millrace.planner.type.SqlType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Boxed values to and from the text that CAST uses. Bad text is an {@link EvaluationException}. */
public final class ValueText {
    /** Parsing a number takes time that grows with the square of its length. */
    private static final int MAX_NUMBER_LENGTH = 4_000;

    private static final DateTimeFormatter TIMESTAMP_OUT = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final String DATE = "(?<year>\\d{4})(?:-(?<month>\\d\\d)(?:-(?<day>\\d\\d))?)?";
    private static final Pattern DATE_IN = Pattern.compile(DATE);
    private static final Pattern TIMESTAMP_IN = Pattern.compile(DATE
            + "(?:[T ](?:(?<hour>\\d\\d)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.(?<fraction>\\d{1,9}))?)?)?)?"
            + "(?<offset>Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    private ValueText() {}

    public static String format(@Nullable Object value) {
        if (value instanceof BigDecimal || value instanceof ByteBuffer) {
            return LiteralText.encode(value);
        }
        if (value instanceof Instant timestamp) {
            return TIMESTAMP_OUT.format(timestamp);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(ValueText::format).collect(joining(", ", "[", "]"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> format(entry.getKey()) + "=" + format(entry.getValue()))
                    .collect(joining(", ", "{", "}"));
        }
        if (value instanceof Struct struct) {
            return IntStream.range(0, struct.names().size())
                    .filter(at -> struct.get(at) != null)
                    .mapToObj(at -> struct.names().get(at) + "=" + format(struct.get(at)))
                    .collect(joining(",", "Struct{", "}"));
        }
        return String.valueOf(value);
    }

    /** Reads a scalar. A decimal keeps the scale of the text. */
    public static Object parse(String text, SqlType type) {
        String trimmed = text.trim();
        try {
            return switch (type.kind()) {
                case STRING -> text;
                case BOOLEAN -> abbreviates(trimmed, "true") || abbreviates(trimmed, "yes");
                case INTEGER -> Integer.valueOf(trimmed);
                case BIGINT -> Long.valueOf(trimmed);
                case DOUBLE -> finite(Double.parseDouble(bounded(trimmed)));
                case DECIMAL -> new BigDecimal(bounded(trimmed));
                case BYTES -> ByteBuffer.wrap(Base64.getDecoder().decode(trimmed));
                case DATE -> date(match(DATE_IN, trimmed));
                case TIME -> LocalTime.parse(trimmed).truncatedTo(ChronoUnit.MILLIS);
                case TIMESTAMP -> timestamp(match(TIMESTAMP_IN, trimmed));
                case NULL, ARRAY, MAP, STRUCT -> throw new IllegalStateException(type + " is not read from text");
            };
        } catch (IllegalArgumentException | DateTimeException malformed) {
            throw new EvaluationException(EvaluationException.quote(text) + " is not a valid " + type.kind());
        }
    }

    /** Whether the text is a start of the word, ignoring case. */
    public static boolean abbreviates(String text, String word) {
        return !text.isEmpty() && word.regionMatches(true, 0, text, 0, text.length());
    }

    private static String bounded(String number) {
        if (number.length() > MAX_NUMBER_LENGTH) {
            throw new EvaluationException("a number may have at most " + MAX_NUMBER_LENGTH + " characters");
        }
        return number;
    }

    private static double finite(double value) {
        if (!Double.isFinite(value)) {
            throw new NumberFormatException();
        }
        return value;
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException();
        }
        return matcher;
    }

    private static LocalDate date(Matcher parts) {
        return LocalDate.of(part(parts, "year", 0), part(parts, "month", 1), part(parts, "day", 1));
    }

    private static Instant timestamp(Matcher parts) {
        String fraction = parts.group("fraction");
        String offset = parts.group("offset");
        return date(parts)
                .atTime(part(parts, "hour", 0), part(parts, "minute", 0), part(parts, "second", 0))
                .with(ChronoField.MILLI_OF_SECOND, fraction == null ? 0 : Integer.parseInt(fraction + "00", 0, 3, 10))
                .toInstant(offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset));
    }

    private static int part(Matcher parts, String name, int otherwise) {
        String digits = parts.group(name);
        return digits == null ? otherwise : Integer.parseInt(digits);
    }
}
