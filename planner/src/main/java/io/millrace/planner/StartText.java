package io.millrace.planner;

import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Locale;

/** Reads the value of START_FROM: a time, {@code group:ID}, or {@code offsets:[TOPIC=]N,N[;TOPIC=N,N]}. */
final class StartText {
    private static final String GROUP = "group:";
    private static final String OFFSETS = "offsets:";
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .appendOffset("+HH:mm", "Z")
            .optionalEnd()
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private StartText() {}

    /** What the text says of one topic. */
    static Start parse(String text, String topic) {
        try {
            if (text.regionMatches(true, 0, GROUP, 0, GROUP.length()) && text.length() > GROUP.length()) {
                return new Start.Group(text.substring(GROUP.length()).strip());
            }
            if (text.regionMatches(true, 0, OFFSETS, 0, OFFSETS.length())) {
                return offsets(text.substring(OFFSETS.length()), topic);
            }
            long millis = text.matches("[0-9]+")
                    ? Long.parseLong(text)
                    : TIME.parse(text.replaceFirst(" ", "T"), Instant::from).toEpochMilli();
            return new Start.Time(Math.max(0, millis));
        } catch (DateTimeException | NumberFormatException | ArithmeticException e) {
            throw SqlException.of(ErrorCode.INVALID_PROPERTY)
                    .because("a query cannot start from '%s'", text)
                    .hint("Give 'earliest', 'latest', a time such as '2024-05-01T12:00:00Z', 'group:ID', or an offset"
                            + " for each partition, as in 'offsets:120,0,98'.")
                    .causedBy(e);
        }
    }

    private static Start offsets(String lists, String topic) {
        String[] entries = lists.split(";", -1);
        for (String entry : entries) {
            int equals = entry.indexOf('=');
            if (equals < 0
                    ? entries.length == 1
                    : entry.substring(0, equals).strip().equals(topic)) {
                return new Start.Offsets(
                        Arrays.stream(entry.substring(equals + 1).split(",", -1))
                                .map(offset -> Long.valueOf(offset.strip()))
                                .toList());
            }
        }
        throw SqlException.of(ErrorCode.INVALID_PROPERTY)
                .because("the query reads topic %s, and no offsets are given for it", topic)
                .hint("Name each stream's topic, as in 'offsets:orders=120,0;payments=7,31'.");
    }
}
