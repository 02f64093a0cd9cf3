package io.millrace.planner.function.time;

import io.millrace.extension.EvaluationException;
import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;

/**
 * A {@link SimpleDateFormat} pattern, which is what ksqlDB's PARSE_DATE takes: numbers need no padding, and text after
 * the date is ignored. A day that does not exist is refused. For one thread at a time.
 */
public final class DatePattern {
    private final SimpleDateFormat format;

    private DatePattern(SimpleDateFormat format) {
        this.format = format;
    }

    @SuppressWarnings("JavaUtilDate") // The only way to keep the calendar Gregorian before 1582, as DATE is.
    public static DatePattern of(String pattern) {
        GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.US);
        calendar.setGregorianChange(new Date(Long.MIN_VALUE));
        calendar.setLenient(false);
        SimpleDateFormat format = new SimpleDateFormat(pattern, Locale.US);
        format.setCalendar(calendar);
        return new DatePattern(format);
    }

    public LocalDate parse(String text) {
        try {
            // Reading a zone from the text changes the format's own.
            format.setTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC));
            LocalDateTime parsed = LocalDateTime.ofInstant(format.parse(text).toInstant(), ZoneOffset.UTC);
            if (!parsed.toLocalTime().equals(LocalTime.MIDNIGHT)) {
                throw new EvaluationException("a date cannot have a time of day");
            }
            return parsed.toLocalDate();
        } catch (ParseException malformed) {
            throw new EvaluationException(
                    EvaluationException.quote(text) + " is not a date of the form " + format.toPattern());
        }
    }
}
