package io.millrace.cli.load;

import io.millrace.cli.load.LoadOptions.DateOrder;
import io.millrace.cli.load.LoadOptions.Epoch;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.Normalizer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates and times as people write them. Each method returns null for a text that is none. */
final class TimeText {
    private static final int LONGEST = 100;
    private static final long DAY_MILLIS = 86_400_000;
    private static final long SPREADSHEET_ZERO_DAY = LocalDate.of(1899, 12, 30).toEpochDay();

    /** As in POSIX, 68 is 2068 and 69 is 1969. */
    private static final int CENTURY_PIVOT = 69;

    private static final String CLOCK =
            "(?<hour>\\d\\d?)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?|(?= ?[AP]))"
                    + "(?: ?(?<half>[AP])\\.?M\\.?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK, Pattern.CASE_INSENSITIVE);
    private static final Pattern DATE_TIME = Pattern.compile(
            "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? )?"
                    + "(?<a>\\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?<mark>\\. ?|[-/ ])"
                    + "(?<b>\\d\\d?|[a-z]{3,9})(?:st|nd|rd|th)?(?:[.,] ?|[-/ ])(?<c>\\d{1,4})"
                    + "(?:(?:T|,? +(?:at )?)" + CLOCK
                    + " ?(?:(?:UTC|GMT)?(?<offset>[-+]\\d\\d(?::?\\d\\d)?)(?: ?[\\[(].*[])])?|(?<zone>Z|UTC|GMT|\\w+/[\\w/]+))?)?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern COMPACT =
            Pattern.compile("((?:19|20)\\d\\d)(0[1-9]|1[0-2])([0-3]\\d)(?:T?(\\d\\d)(\\d\\d)(\\d\\d)(Z|[-+]\\d{4})?)?");
    private static final Pattern COUNT = Pattern.compile("-?(\\d{1,19})(\\.\\d{1,12})?");

    /** A date and time as written, with the zone if it names one. */
    record Written(LocalDateTime local, @Nullable ZoneId zone) {
        long epochMillis(ZoneId otherwise) {
            return local.atZone(zone == null ? otherwise : zone).toInstant().toEpochMilli();
        }
    }

    private TimeText() {}

    static @Nullable LocalTime time(String text) {
        Matcher parts = TIME.matcher(tidy(text));
        try {
            return parts.matches() ? clock(parts) : null;
        } catch (DateTimeException e) {
            return null;
        }
    }

    /** Whether it starts with the year, so that no order of day and month need be chosen. */
    static boolean isIso(String text) {
        return text.length() >= 10 && text.charAt(4) == '-' && text.charAt(7) == '-' && number(text, 0, 4) >= 0;
    }

    static @Nullable Written dateTime(String text, DateOrder order) {
        try {
            Written plain = plainIso(text);
            if (plain != null) {
                return plain;
            }
            Matcher parts = DATE_TIME.matcher(tidy(text));
            if (!parts.matches()) {
                return null;
            }
            String zone = parts.group("offset") == null ? parts.group("zone") : parts.group("offset");
            return new Written(
                    date(parts.group("a"), parts.group("b"), parts.group("c"), order)
                            .atTime(parts.group("hour") == null ? LocalTime.MIDNIGHT : clock(parts)),
                    zone == null ? null : ZoneId.of(zone.contains("/") ? zone : zone.toUpperCase(Locale.ROOT)));
        } catch (DateTimeException | NumberFormatException e) {
            return null;
        }
    }

    /** {@code 2024-03-05[ 10:00:00[.123][Z]]}, which is most cells, at a tenth of a pattern's cost. */
    private static @Nullable Written plainIso(String text) {
        boolean utc = text.endsWith("Z");
        int length = text.length() - (utc ? 1 : 0);
        boolean clock = (length == 19 || (length == 23 && text.charAt(19) == '.'))
                && (text.charAt(10) == 'T' || text.charAt(10) == ' ')
                && text.charAt(13) == ':'
                && text.charAt(16) == ':';
        if (!isIso(text) || !(clock || text.length() == 10)) {
            return null;
        }
        LocalTime time = !clock
                ? LocalTime.MIDNIGHT
                : LocalTime.of(
                        number(text, 11, 13),
                        number(text, 14, 16),
                        number(text, 17, 19),
                        length == 19 ? 0 : number(text, 20, 23) * 1_000_000);
        return new Written(
                LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10))
                        .atTime(time),
                utc ? ZoneOffset.UTC : null);
    }

    /** Or -1. */
    private static int number(String text, int from, int to) {
        int value = 0;
        for (int at = from; at < to; at++) {
            int digit = text.charAt(at) - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }

    static boolean isCount(String text) {
        return COUNT.matcher(text).matches();
    }

    /** Digits alone. With no unit, only those that make sense in just one way are read. */
    static @Nullable Written digits(String text, @Nullable Epoch unit) {
        Matcher compact = COMPACT.matcher(text);
        if (unit == null && compact.matches()) {
            return dateTime(
                    compact.replaceFirst(compact.group(4) == null ? "$1-$2-$3" : "$1-$2-$3T$4:$5:$6$7"), DateOrder.DMY);
        }
        Matcher count = COUNT.matcher(text);
        if (!count.matches()) {
            return null;
        }
        Epoch counted = unit != null
                ? unit
                : switch (count.group(1).length()) {
                    case 9, 10 -> Epoch.SECONDS;
                    // 202403051030 could be a date and a time as well.
                    case 12 -> text.matches("(19|20).*") ? null : Epoch.MILLIS;
                    case 13 -> Epoch.MILLIS;
                    case 16 -> Epoch.MICROS;
                    default -> null;
                };
        try {
            return counted == null ? null : counted(new BigDecimal(text), counted);
        } catch (ArithmeticException | DateTimeException e) {
            return null;
        }
    }

    private static Written counted(BigDecimal count, Epoch unit) {
        BigDecimal millis = switch (unit) {
            case DAYS, SPREADSHEET -> count.multiply(BigDecimal.valueOf(DAY_MILLIS));
            case SECONDS -> count.movePointRight(3);
            case MILLIS -> count;
            case MICROS -> count.movePointLeft(3);
        };
        boolean serial = unit == Epoch.SPREADSHEET;
        Instant instant = Instant.ofEpochMilli(millis.setScale(0, serial ? RoundingMode.HALF_UP : RoundingMode.FLOOR)
                .longValueExact());
        LocalDateTime local = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        return serial ? new Written(local.plusDays(SPREADSHEET_ZERO_DAY), null) : new Written(local, ZoneOffset.UTC);
    }

    private static String tidy(String text) {
        return text.length() > LONGEST ? "" : Normalizer.normalize(text, Normalizer.Form.NFKC);
    }

    private static LocalDate date(String a, String b, String c, DateOrder order) {
        if (isName(a)) {
            return LocalDate.of(year(c), month(a), Integer.parseInt(b));
        }
        if (a.length() == 4) {
            return LocalDate.of(year(a), month(b), Integer.parseInt(c));
        }
        return isName(b) || order == DateOrder.DMY
                ? LocalDate.of(year(c), month(b), Integer.parseInt(a))
                : LocalDate.of(year(c), month(a), Integer.parseInt(b));
    }

    private static boolean isName(String part) {
        return Character.isLetter(part.charAt(0));
    }

    private static int year(String digits) {
        int year = Integer.parseInt(digits);
        return switch (digits.length()) {
            case 2 -> year + (year < CENTURY_PIVOT ? 2000 : 1900);
            case 4 -> year;
            default -> throw new DateTimeException("not a year");
        };
    }

    private static Month month(String part) {
        if (!isName(part)) {
            return Month.of(Integer.parseInt(part));
        }
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(part.toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> new DateTimeException("not a month"));
    }

    private static LocalTime clock(Matcher parts) {
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (half != null) {
            if (hour > 12) {
                throw new DateTimeException("not an hour");
            }
            hour = hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
        }
        String nanos = (Objects.toString(parts.group("fraction"), "") + "000000000").substring(0, 9);
        return LocalTime.of(
                hour,
                Integer.parseInt(Objects.toString(parts.group("minute"), "0")),
                Integer.parseInt(Objects.toString(parts.group("second"), "0")),
                Integer.parseInt(nanos));
    }
}
