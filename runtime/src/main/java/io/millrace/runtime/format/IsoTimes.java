package io.millrace.runtime.format;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;

/**
 * Reads ISO 8601 text as producers write it. Digits finer than a millisecond are dropped. Each method throws
 * {@code DateTimeException} for other text.
 */
final class IsoTimes {
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            // Leniency makes the minutes and their colon optional: +02, +0200 and +02:00.
            .parseLenient()
            .appendOffset("+HH", "Z")
            .parseStrict()
            .optionalEnd()
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT)
            .withChronology(IsoChronology.INSTANCE);

    private IsoTimes() {}

    static long epochDay(String text) {
        return LocalDate.parse(text).toEpochDay();
    }

    static long millisOfDay(String text) {
        return LocalTime.parse(text).getLong(ChronoField.MILLI_OF_DAY);
    }

    /** A space may stand for the T, as in RFC 3339. With no offset the time is in UTC. */
    static long epochMillis(String text) {
        return OffsetDateTime.parse(text.replace(' ', 'T'), TIMESTAMP)
                .toInstant()
                .toEpochMilli();
    }
}
