package io.millrace.planner.function.builtin;

import io.millrace.extension.SqlFunction;
import io.millrace.planner.function.time.DatePattern;
import io.millrace.planner.function.time.TimePattern;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/** Functions of dates and times. The default zone is UTC. */
public final class TimeFunctions {
    private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);
    private static final ZoneId DEFAULT_ZONE = ZoneId.of("GMT");

    private TimeFunctions() {}

    @SqlFunction(
            name = "UNIX_TIMESTAMP",
            doc = "Milliseconds since 1970, of a timestamp or of now.",
            example = "UNIX_TIMESTAMP('1970-01-01T00:00:01')",
            result = "1000")
    public static long unixTimestamp(Instant timestamp) {
        return timestamp.toEpochMilli();
    }

    @SqlFunction(name = "UNIX_TIMESTAMP", deterministic = false)
    public static long unixTimestamp() {
        return System.currentTimeMillis();
    }

    @SqlFunction(
            name = "UNIX_DATE",
            doc = "Days since 1970, of a date or of today in UTC.",
            example = "UNIX_DATE('1970-02-01')",
            result = "31")
    public static int unixDate(LocalDate date) {
        return Math.toIntExact(date.toEpochDay());
    }

    @SqlFunction(name = "UNIX_DATE", deterministic = false)
    public static int unixDate() {
        return unixDate(LocalDate.now(ZoneOffset.UTC));
    }

    @SqlFunction(
            name = "FROM_UNIXTIME",
            doc = "The timestamp of milliseconds since 1970.",
            example = "FROM_UNIXTIME(1500)",
            result = "1970-01-01T00:00:01.500")
    public static Instant fromUnixTime(long millis) {
        return Instant.ofEpochMilli(millis);
    }

    @SqlFunction(
            name = "FROM_DAYS",
            doc = "The date of days since 1970.",
            example = "FROM_DAYS(31)",
            result = "1970-02-01")
    public static LocalDate fromDays(int days) {
        return LocalDate.ofEpochDay(days);
    }

    @SqlFunction(
            name = "FORMAT_TIMESTAMP",
            doc = "Writes a timestamp by a pattern, in UTC or in a zone.",
            example = "FORMAT_TIMESTAMP('2024-07-01T10:00', 'd MMM HH:mm', 'Europe/Oslo')",
            result = "1 Jul 12:00")
    public static String formatTimestamp(Instant timestamp, TimePattern pattern) {
        return formatTimestamp(timestamp, pattern, DEFAULT_ZONE);
    }

    @SqlFunction(name = "FORMAT_TIMESTAMP")
    public static String formatTimestamp(Instant timestamp, TimePattern pattern, ZoneId zone) {
        return pattern.format(timestamp, zone);
    }

    @SqlFunction(
            name = "FORMAT_DATE",
            doc = "Writes a date by a pattern.",
            example = "FORMAT_DATE('2024-07-01', 'EEEE')",
            result = "Monday")
    public static String formatDate(LocalDate date, TimePattern pattern) {
        return pattern.format(date);
    }

    @SqlFunction(
            name = "FORMAT_TIME",
            doc = "Writes a time by a pattern.",
            example = "FORMAT_TIME('14:05', 'h:mm a')",
            result = "2:05 PM")
    public static String formatTime(LocalTime time, TimePattern pattern) {
        return pattern.format(time);
    }

    @SqlFunction(
            name = "PARSE_TIMESTAMP",
            doc =
                    "Reads a timestamp by a pattern, ignoring case. Missing fields are those of 1970-01-01 00:00. A zone in the text beats the argument.",
            example = "PARSE_TIMESTAMP('jul 2024', 'MMM yyyy', '+02:00')",
            result = "2024-06-30T22:00:00.000")
    public static Instant parseTimestamp(String text, TimePattern pattern) {
        return pattern.parseTimestamp(text, DEFAULT_ZONE);
    }

    @SqlFunction(name = "PARSE_TIMESTAMP")
    public static Instant parseTimestamp(String text, TimePattern pattern, ZoneId zone) {
        return pattern.parseTimestamp(text, zone);
    }

    @SqlFunction(
            name = "PARSE_DATE",
            doc = "Reads a date by a pattern of Java's SimpleDateFormat. Text after the date is ignored.",
            example = "PARSE_DATE('1/7/2024', 'dd/MM/yyyy')",
            result = "2024-07-01")
    public static LocalDate parseDate(String text, DatePattern pattern) {
        return pattern.parse(text);
    }

    @SqlFunction(
            name = "PARSE_TIME",
            doc = "Reads a time by a pattern, ignoring case.",
            example = "PARSE_TIME('2:05:09 pm', 'h:mm:ss a')",
            result = "14:05:09")
    public static LocalTime parseTime(String text, TimePattern pattern) {
        return pattern.parseTime(text);
    }

    @SqlFunction(
            name = "TIMESTAMPADD",
            doc = "Adds a length of time. A day is 24 hours.",
            example = "TIMESTAMPADD(HOURS, 36, '2024-07-01')",
            result = "2024-07-02T12:00:00.000")
    public static Instant timestampAdd(TimeUnit unit, long amount, Instant timestamp) {
        return Instant.ofEpochMilli(Math.addExact(timestamp.toEpochMilli(), millis(unit, amount)));
    }

    @SqlFunction(
            name = "TIMESTAMPSUB",
            doc = "Subtracts a length of time.",
            example = "TIMESTAMPSUB(MINUTES, 1, '2024-07-01')",
            result = "2024-06-30T23:59:00.000")
    public static Instant timestampSub(TimeUnit unit, long amount, Instant timestamp) {
        return timestampAdd(unit, Math.negateExact(amount), timestamp);
    }

    @SqlFunction(
            name = "DATEADD",
            doc = "Adds a length of time to a date's midnight, and cuts the result to whole days towards 1970.",
            example = "DATEADD(DAYS, 2, '2024-02-28')",
            result = "2024-03-01")
    public static LocalDate dateAdd(TimeUnit unit, long amount, LocalDate date) {
        long millis = Math.addExact(millis(TimeUnit.DAYS, date.toEpochDay()), millis(unit, amount));
        return fromDays(Math.toIntExact(millis / DAY_MILLIS));
    }

    @SqlFunction(
            name = "DATESUB",
            doc = "Subtracts a length of time, as DATEADD adds it.",
            example = "DATESUB(HOURS, 1, '2024-03-01')",
            result = "2024-02-29")
    public static LocalDate dateSub(TimeUnit unit, long amount, LocalDate date) {
        return dateAdd(unit, Math.negateExact(amount), date);
    }

    @SqlFunction(
            name = "TIMEADD",
            doc = "Adds a length of time, wrapping round midnight.",
            example = "TIMEADD(HOURS, 2, '23:30')",
            result = "01:30")
    public static LocalTime timeAdd(TimeUnit unit, long amount, LocalTime time) {
        return time.plus(amount, unit.toChronoUnit());
    }

    @SqlFunction(
            name = "TIMESUB",
            doc = "Subtracts a length of time, wrapping round midnight.",
            example = "TIMESUB(SECONDS, 1, '00:00')",
            result = "23:59:59")
    public static LocalTime timeSub(TimeUnit unit, long amount, LocalTime time) {
        return time.minus(amount, unit.toChronoUnit());
    }

    private static long millis(TimeUnit unit, long amount) {
        return Math.multiplyExact(amount, unit.toMillis(1));
    }

    @SqlFunction(
            name = "CONVERT_TZ",
            doc = "Shifts a timestamp by the difference that two zones have at that instant.",
            example = "CONVERT_TZ('2024-07-01T10:00', 'UTC', 'Europe/Oslo')",
            result = "2024-07-01T12:00:00.000")
    public static Instant convertTz(Instant timestamp, ZoneId from, ZoneId to) {
        long seconds = to.getRules().getOffset(timestamp).getTotalSeconds()
                - (long) from.getRules().getOffset(timestamp).getTotalSeconds();
        return timestampAdd(TimeUnit.SECONDS, seconds, timestamp);
    }

    @SqlFunction(
            name = "TIMESTAMPTOSTRING",
            doc = "FORMAT_TIMESTAMP for milliseconds since 1970.",
            example = "TIMESTAMPTOSTRING(0, 'yyyy-MM-dd HH:mm')",
            result = "1970-01-01 00:00")
    public static String timestampToString(long millis, TimePattern pattern) {
        return timestampToString(millis, pattern, ZoneId.of("UTC"));
    }

    @SqlFunction(name = "TIMESTAMPTOSTRING")
    public static String timestampToString(long millis, TimePattern pattern, ZoneId zone) {
        return formatTimestamp(fromUnixTime(millis), pattern, zone);
    }

    @SqlFunction(
            name = "STRINGTOTIMESTAMP",
            doc = "PARSE_TIMESTAMP, giving milliseconds since 1970.",
            example = "STRINGTOTIMESTAMP('00:01', 'HH:mm')",
            result = "60000")
    public static long stringToTimestamp(String text, TimePattern pattern) {
        return stringToTimestamp(text, pattern, DEFAULT_ZONE);
    }

    @SqlFunction(name = "STRINGTOTIMESTAMP")
    public static long stringToTimestamp(String text, TimePattern pattern, ZoneId zone) {
        return pattern.parseTimestamp(text, zone).toEpochMilli();
    }

    @SqlFunction(
            name = "DATETOSTRING",
            doc = "FORMAT_DATE for days since 1970.",
            example = "DATETOSTRING(31, 'yyyy-MM-dd')",
            result = "1970-02-01")
    public static String dateToString(int days, TimePattern pattern) {
        return formatDate(fromDays(days), pattern);
    }

    @SqlFunction(
            name = "STRINGTODATE",
            doc = "Reads a whole date by a pattern, giving days since 1970.",
            example = "STRINGTODATE('1970-02-01', 'yyyy-MM-dd')",
            result = "31")
    public static int stringToDate(String text, TimePattern pattern) {
        return unixDate(pattern.parseDate(text));
    }
}
