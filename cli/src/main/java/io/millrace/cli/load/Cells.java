package io.millrace.cli.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.load.LoadOptions.DateOrder;
import io.millrace.cli.load.LoadOptions.DecimalMark;
import io.millrace.cli.load.LoadOptions.Epoch;
import io.millrace.client.Json;
import java.time.LocalTime;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the cells of one field as values of one type, and returns them as JSON.
 *
 * <p>Numbers and dates have two conventions each: a decimal point or comma, and the day or the month first. Every cell
 * is read both ways until one fits only one of them. Before that, a cell whose readings differ leaves the field in
 * doubt.
 */
final class Cells {
    private static final int LONGEST_QUOTE = 60;
    private static final Set<String> NO_VALUE = Set.of("", "null", "na", "n/a", "#n/a", "none", "\\n");
    private static final Set<String> YES = Set.of("true", "t", "yes", "y", "on", "1");
    private static final Set<String> NO = Set.of("false", "f", "no", "n", "off", "0");
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[-+]?inf(inity)?");
    private static final Pattern DOTTED_DATE = Pattern.compile("\\d\\d?\\. ?\\d\\d?\\. ?\\d{4}.*");
    private static final int FIRST = 0;
    private static final int SECOND = 1;

    /** The types that are read here. The server reads the others as they stand. */
    enum Kind {
        BOOLEAN,
        WHOLE,
        FRACTIONAL,
        TIME,
        DATE,
        TIMESTAMP,
        OTHER;

        static Kind of(String type) {
            return switch (type) {
                case "INTEGER", "BIGINT" -> WHOLE;
                case "DOUBLE", "DECIMAL" -> FRACTIONAL;
                case "BOOLEAN", "TIME", "DATE", "TIMESTAMP" -> valueOf(type);
                default -> OTHER;
            };
        }

        boolean isNumber() {
            return this == WHOLE || this == FRACTIONAL;
        }
    }

    private final String field;
    private final Kind kind;
    private final LoadOptions options;

    /** The ordinal of a {@link DecimalMark} or {@link DateOrder}, or -1. */
    private int convention;

    private String evidence = "the flag given";
    private @Nullable String doubted;

    Cells(String field, Kind kind, LoadOptions options) {
        this.field = field;
        this.kind = kind;
        this.options = options;
        Enum<?> chosen = kind.isNumber() ? options.decimalMark() : options.dateOrder();
        this.convention = chosen == null ? -1 : chosen.ordinal();
    }

    Kind kind() {
        return kind;
    }

    boolean isInDoubt() {
        return doubted != null;
    }

    /** Whether a cell says that it has no value, in a column that is not text. */
    static boolean isAbsent(String text) {
        return text.isEmpty()
                || (text.length() <= 4 && text.charAt(0) > '"' && NO_VALUE.contains(text.toLowerCase(Locale.ROOT)));
    }

    /** Also removes no-break spaces. */
    static String strip(String text) {
        return text.replace('\u00A0', ' ').strip();
    }

    /** The result means nothing while the field is in doubt. */
    String read(JsonNode cell) throws BadInput {
        if (kind == Kind.OTHER || cell.isNull()) {
            return Json.write(cell);
        }
        String text = strip(Json.text(cell));
        if (isAbsent(text)) {
            return "null";
        }
        if (Json.isNumber(cell) && kind != Kind.BOOLEAN) {
            return kind.isNumber() ? text : counted(text);
        }
        String first = reading(text, convention < 0 ? FIRST : convention);
        if (first != null && (convention >= 0 || hasOneReading(text))) {
            return first;
        }
        String second = reading(text, convention == SECOND ? FIRST : SECOND);
        if (convention >= 0 || (first == null && second == null)) {
            throw new BadInput(field, second == null ? misfit(text) : quote(text) + " contradicts " + evidence);
        }
        if (first == null || second == null) {
            settle(first == null ? SECOND : FIRST, quote(text) + " in an earlier row");
        } else if (!first.equals(second) && doubted == null) {
            doubted = text;
        }
        return Objects.requireNonNullElse(first, second);
    }

    private boolean hasOneReading(String text) {
        return kind.isNumber() ? text.indexOf('.') < 0 && text.indexOf(',') < 0 : TimeText.isIso(text);
    }

    /** A JSON number that fits no usual unit counts what it counts in a JSON topic: days or milliseconds. */
    private String counted(String number) throws BadInput {
        String read = reading(number, FIRST);
        if (read == null && (options.epoch() != null || number.contains("."))) {
            throw new BadInput(field, misfit(number));
        }
        return read == null ? number : read;
    }

    private @Nullable String reading(String text, int way) {
        return switch (kind) {
            case BOOLEAN -> {
                String word = text.toLowerCase(Locale.ROOT);
                yield YES.contains(word) ? "true" : NO.contains(word) ? "false" : null;
            }
            case WHOLE, FRACTIONAL -> {
                String number = NumberText.read(text, way == FIRST ? DecimalMark.POINT : DecimalMark.COMMA);
                yield number == null && kind == Kind.FRACTIONAL ? notFinite(text) : number;
            }
            case TIME -> {
                LocalTime time = TimeText.time(text);
                yield time == null ? null : Long.toString(time.toNanoOfDay() / 1_000_000);
            }
            case DATE, TIMESTAMP -> instant(text, way == FIRST ? DateOrder.DMY : DateOrder.MDY);
            case OTHER -> throw new IllegalStateException("the server reads " + field);
        };
    }

    private static @Nullable String notFinite(String text) {
        if (!NOT_FINITE.matcher(text).matches()) {
            return null;
        }
        return text.equalsIgnoreCase("nan") ? "\"NaN\"" : text.startsWith("-") ? "\"-Infinity\"" : "\"Infinity\"";
    }

    private @Nullable String instant(String text, DateOrder order) {
        TimeText.Written written = TimeText.dateTime(text, order);
        if (written == null) {
            written = TimeText.digits(text, options.epoch());
        }
        if (written == null) {
            return null;
        }
        if (kind == Kind.TIMESTAMP) {
            return Long.toString(written.epochMillis(options.zone()));
        }
        return written.local().toLocalTime().equals(LocalTime.MIDNIGHT)
                ? Long.toString(written.local().toLocalDate().toEpochDay())
                : null;
    }

    private String misfit(String text) {
        String problem = quote(text) + " is not "
                + switch (kind) {
                    case BOOLEAN -> "true or false";
                    case TIME -> "a time of day";
                    case DATE -> "a date";
                    case TIMESTAMP -> "a date and time";
                    default -> "a number";
                };
        boolean mayCount = (kind == Kind.DATE || kind == Kind.TIMESTAMP) && options.epoch() == null;
        String units = Stream.of(Epoch.values()).map(Enum::name).collect(Collectors.joining("|"));
        return mayCount && TimeText.isCount(text)
                ? problem + " by itself. Say what it counts with --epoch " + units.toLowerCase(Locale.ROOT)
                : problem;
    }

    private void settle(int way, String why) {
        convention = way;
        evidence = why;
        doubted = null;
    }

    /**
     * Settles a doubt by what is usual, if that is safe: a point is a decimal point, and 1,234 is a whole number where
     * one is expected, unless the file is separated by semicolons, as it is where decimals have commas.
     */
    void assumeTheUsual(boolean semicolons) {
        if (doubted == null) {
            return;
        }
        if (!kind.isNumber()) {
            if (DOTTED_DATE.matcher(doubted).matches()) {
                settle(FIRST, quote(doubted) + " in an earlier row, read with the day first");
            }
        } else if (!semicolons && (kind == Kind.WHOLE || !doubted.contains(","))) {
            settle(FIRST, quote(doubted) + " in an earlier row, read with a decimal point");
        }
    }

    /** Settles a doubt as the other fields have settled theirs, if they agree. */
    void follow(Collection<Cells> others) {
        List<Cells> settled = others.stream()
                .filter(other -> other.convention >= 0 && other.kind.isNumber() == kind.isNumber())
                .toList();
        if (doubted != null
                && settled.stream().map(other -> other.convention).distinct().count() == 1) {
            settle(settled.get(0).convention, "the field " + quote(settled.get(0).field));
        }
    }

    BadInput ambiguity() {
        String cell = quote(String.valueOf(doubted));
        return new BadInput(
                field,
                kind.isNumber()
                        ? cell + " may have decimals or thousands, and no other row tells which."
                                + " Add --decimal point or --decimal comma"
                        : cell + " may have the day or the month first, and no other row tells which."
                                + " Add --date-order dmy or --date-order mdy");
    }

    static String quote(String text) {
        return "'" + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text) + "'";
    }
}
