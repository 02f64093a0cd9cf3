package io.millrace.planner.function.time;

import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A {@link DateTimeFormatter} pattern with English names. Parsing ignores case and fills gaps from 1970-01-01. */
public final class TimePattern {
    private record Written(long epochSecond, ZoneId zone, String text) {}

    private final DateTimeFormatter formatter;
    private final boolean showsFractions;

    /** Events come nearly in order of time, so most have the same text as the last. Threads may race for it. */
    private @Nullable Written last;

    private TimePattern(DateTimeFormatter formatter, boolean showsFractions) {
        this.formatter = formatter;
        this.showsFractions = showsFractions;
    }

    /** Throws {@code IllegalArgumentException}, with the reason, if the pattern is malformed. */
    public static TimePattern of(String pattern) {
        return new TimePattern(
                new DateTimeFormatterBuilder()
                        .parseCaseInsensitive()
                        .appendPattern(pattern)
                        .toFormatter(Locale.US),
                pattern.chars().anyMatch(letter -> "SnNA".indexOf(letter) >= 0));
    }

    public String format(TemporalAccessor value) {
        return formatter.format(value);
    }

    public String format(Instant timestamp, ZoneId zone) {
        Written written = last;
        if (written != null
                && written.epochSecond() == timestamp.getEpochSecond()
                && written.zone().equals(zone)) {
            return written.text();
        }
        String text = formatter.format(timestamp.atZone(zone));
        if (!showsFractions) {
            last = new Written(timestamp.getEpochSecond(), zone, text);
        }
        return text;
    }

    /** A zone or offset in the text beats {@code defaultZone}. */
    public Instant parseTimestamp(String text, ZoneId defaultZone) {
        TemporalAccessor parsed = formatter.parse(text);
        ZoneId zone = parsed.query(TemporalQueries.zone());
        ZoneOffset offset = parsed.query(TemporalQueries.offset());
        if (offset != null) {
            zone = offset;
        }
        return ZonedDateTime.of(date(parsed), time(parsed), zone == null ? defaultZone : zone)
                .toInstant();
    }

    /** Needs a whole date. */
    public LocalDate parseDate(String text) {
        return LocalDate.parse(text, formatter);
    }

    public LocalTime parseTime(String text) {
        TemporalAccessor parsed = formatter.parse(text);
        if (Arrays.stream(ChronoField.values()).anyMatch(field -> field.isDateBased() && parsed.isSupported(field))) {
            throw new DateTimeException("a time cannot have a date");
        }
        return time(parsed);
    }

    private static LocalDate date(TemporalAccessor parsed) {
        LocalDate date = parsed.query(TemporalQueries.localDate());
        if (date != null) {
            return date;
        }
        int year = field(parsed, YEAR, LocalDate.EPOCH.getYear());
        return parsed.isSupported(DAY_OF_YEAR)
                ? LocalDate.ofYearDay(year, parsed.get(DAY_OF_YEAR))
                : LocalDate.of(year, field(parsed, MONTH_OF_YEAR, 1), field(parsed, DAY_OF_MONTH, 1));
    }

    private static LocalTime time(TemporalAccessor parsed) {
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (time == null) {
            time = LocalTime.of(
                    field(parsed, HOUR_OF_DAY, field(parsed, HOUR_OF_AMPM, 0) + 12 * field(parsed, AMPM_OF_DAY, 0)),
                    field(parsed, MINUTE_OF_HOUR, 0),
                    field(parsed, SECOND_OF_MINUTE, 0),
                    field(parsed, NANO_OF_SECOND, 0));
        }
        return time.truncatedTo(ChronoUnit.MILLIS);
    }

    private static int field(TemporalAccessor parsed, ChronoField field, int otherwise) {
        return parsed.isSupported(field) ? parsed.get(field) : otherwise;
    }
}
