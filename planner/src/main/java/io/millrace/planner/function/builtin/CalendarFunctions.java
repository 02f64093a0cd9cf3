package io.millrace.planner.function.builtin;

import io.millrace.extension.EvaluationException;
import io.millrace.extension.SqlFunction;
import io.millrace.planner.function.time.DatePart;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/** The date and time functions of standard SQL and Postgres. They work in UTC. */
public final class CalendarFunctions {
    /** A Monday, so that bins of whole weeks start on one. */
    private static final Instant FIRST_MONDAY = Instant.parse("1970-01-05T00:00:00Z");

    private static final long WEEK_MILLIS = TimeUnit.DAYS.toMillis(7);

    private CalendarFunctions() {}

    @SqlFunction(
            name = "DATE_PART",
            doc =
                    "One of YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND (of the minute), DOW (Sunday is 0), ISODOW (Sunday is 7), DOY and EPOCH (whole seconds). Also written EXTRACT(part FROM value).",
            example = "DATE_PART('quarter', TIMESTAMP '2024-07-01T10:00')",
            result = "3")
    public static long datePart(DatePart part, Instant timestamp) {
        return part.in(utc(timestamp));
    }

    @SqlFunction(name = "DATE_PART")
    public static long datePart(DatePart part, LocalTime time) {
        if (part.unit().isDateBased()) {
            throw new EvaluationException("a TIME has no " + part);
        }
        return part.in(time.atDate(LocalDate.EPOCH));
    }

    @SqlFunction(
            name = "DATE_TRUNC",
            doc = "The start of the year, quarter, month, week (a Monday), day or shorter unit.",
            example = "DATE_TRUNC('month', '2024-07-19T10:00')",
            result = "2024-07-01T00:00:00.000")
    public static Instant dateTrunc(DatePart unit, Instant timestamp) {
        return unit.start(utc(timestamp)).toInstant(ZoneOffset.UTC);
    }

    @SqlFunction(
            name = "DATE_DIFF",
            doc =
                    "How many starts of a unit lie after the first timestamp and up to the second; negative if that is earlier.",
            example = "DATE_DIFF('day', '2024-07-01T23:00', '2024-07-02T01:00')",
            result = "1")
    public static long dateDiff(DatePart unit, Instant from, Instant to) {
        return unit.unit().between(unit.start(utc(from)), unit.start(utc(to)));
    }

    @SqlFunction(
            name = "DATE_BIN",
            doc =
                    "The start of the span that holds the timestamp. The length is an INTERVAL or milliseconds. Spans are counted from an origin, which by default is 1970 or for whole weeks its first Monday.",
            example = "DATE_BIN(INTERVAL '15' MINUTE, '2024-07-01T10:40')",
            result = "2024-07-01T10:30:00.000")
    public static Instant dateBin(long length, Instant timestamp) {
        return dateBin(length, timestamp, length % WEEK_MILLIS == 0 ? FIRST_MONDAY : Instant.EPOCH);
    }

    @SqlFunction(name = "DATE_BIN")
    public static Instant dateBin(long length, Instant timestamp, Instant origin) {
        if (length <= 0) {
            throw new EvaluationException("the length must be positive");
        }
        long millis = timestamp.toEpochMilli();
        return Instant.ofEpochMilli(
                Math.subtractExact(millis, Math.floorMod(Math.subtractExact(millis, origin.toEpochMilli()), length)));
    }

    @SqlFunction(
            name = "ADD_MONTHS",
            doc = "Adds months. A day that the new month lacks becomes its last.",
            example = "ADD_MONTHS('2024-01-31', 1)",
            result = "2024-02-29T00:00:00.000")
    public static Instant addMonths(Instant timestamp, long months) {
        return Instant.ofEpochMilli(
                utc(timestamp).plusMonths(months).toInstant(ZoneOffset.UTC).toEpochMilli());
    }

    @SqlFunction(
            name = "MAKE_DATE",
            doc = "The date of a year, month and day.",
            example = "MAKE_DATE(2024, 2, 29)",
            result = "2024-02-29")
    public static LocalDate makeDate(long year, long month, long day) {
        LocalDate date = LocalDate.of(Math.toIntExact(year), Math.toIntExact(month), Math.toIntExact(day));
        return TimeFunctions.fromDays(TimeFunctions.unixDate(date));
    }

    @SqlFunction(
            name = "LAST_DAY",
            doc = "The last day of the month.",
            example = "LAST_DAY('2024-02-10')",
            result = "2024-02-29")
    public static LocalDate lastDay(Instant timestamp) {
        LocalDate day = utc(timestamp).toLocalDate();
        return day.withDayOfMonth(day.lengthOfMonth());
    }

    @SqlFunction(
            name = "NOW",
            deterministic = false,
            doc =
                    "The time at which the row is processed. Also written CURRENT_TIMESTAMP; CURRENT_DATE and CURRENT_TIME are its parts.",
            example = "NOW() > '2024-01-01'",
            result = "true")
    public static Instant now() {
        return Instant.ofEpochMilli(TimeFunctions.unixTimestamp());
    }

    private static LocalDateTime utc(Instant timestamp) {
        return LocalDateTime.ofInstant(timestamp, ZoneOffset.UTC);
    }
}
