package io.millrace.planner.function.time;

import io.millrace.extension.EvaluationException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalUnit;
import java.util.Arrays;
import java.util.Locale;

/** A field of a date or time, most of which are also a unit to cut it to. Weeks are those of ISO 8601. */
public enum DatePart {
    YEAR,
    QUARTER,
    MONTH,
    WEEK,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    MILLISECOND,
    DOW,
    ISODOW,
    DOY,
    EPOCH;

    /** Ignores case and a plural. */
    public static DatePart of(String name) {
        String wanted = name.toUpperCase(Locale.ROOT);
        for (DatePart part : values()) {
            if (wanted.equals(part.name()) || wanted.equals(part.name() + "S")) {
                return part;
            }
        }
        throw new EvaluationException(EvaluationException.quote(name) + " is not one of " + Arrays.toString(values()));
    }

    public long in(LocalDateTime time) {
        return switch (this) {
            case YEAR -> time.getYear();
            case QUARTER -> time.get(IsoFields.QUARTER_OF_YEAR);
            case MONTH -> time.getMonthValue();
            case WEEK -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case DAY -> time.getDayOfMonth();
            case HOUR -> time.getHour();
            case MINUTE -> time.getMinute();
            case SECOND -> time.getSecond();
            case MILLISECOND -> 1_000L * time.getSecond() + time.get(ChronoField.MILLI_OF_SECOND);
            case DOW -> time.getDayOfWeek().getValue() % 7;
            case ISODOW -> time.getDayOfWeek().getValue();
            case DOY -> time.getDayOfYear();
            case EPOCH -> time.toEpochSecond(ZoneOffset.UTC);
        };
    }

    /** When the year, month or other unit began that a time lies in. */
    public LocalDateTime start(LocalDateTime time) {
        LocalDate day = time.toLocalDate();
        return switch (this) {
            case YEAR -> day.withDayOfYear(1).atStartOfDay();
            case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay();
            case MONTH -> day.withDayOfMonth(1).atStartOfDay();
            case WEEK -> day.with(DayOfWeek.MONDAY).atStartOfDay();
            default -> time.truncatedTo(unit());
        };
    }

    public TemporalUnit unit() {
        return switch (this) {
            case YEAR -> ChronoUnit.YEARS;
            case QUARTER -> IsoFields.QUARTER_YEARS;
            case MONTH -> ChronoUnit.MONTHS;
            case WEEK -> ChronoUnit.WEEKS;
            case DAY, DOW, ISODOW, DOY -> ChronoUnit.DAYS;
            case HOUR -> ChronoUnit.HOURS;
            case MINUTE -> ChronoUnit.MINUTES;
            case SECOND, EPOCH -> ChronoUnit.SECONDS;
            case MILLISECOND -> ChronoUnit.MILLIS;
        };
    }
}
