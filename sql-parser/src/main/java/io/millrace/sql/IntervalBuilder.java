package io.millrace.sql;

import io.millrace.sql.ast.Expression;
import io.millrace.sql.ast.Frame;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.Span;
import io.millrace.sql.error.SqlException;
import io.millrace.sql.grammar.MillraceParser.FrameBoundContext;
import io.millrace.sql.grammar.MillraceParser.FrameContext;
import io.millrace.sql.grammar.MillraceParser.IntervalLiteralContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes INTERVAL literals, and reads the frames that hold them. */
final class IntervalBuilder {
    private static final Pattern PART = Pattern.compile("\\s*+([+-]?\\d{1,19}(?:\\.\\d{1,9})?)\\s*+([A-Z]++)\\s*+");

    /** From the longest to the shortest. */
    private enum Unit {
        YEAR(12, 0),
        MONTH(1, 0),
        WEEK(0, 604_800_000),
        DAY(0, 86_400_000),
        HOUR(0, 3_600_000),
        MINUTE(0, 60_000),
        SECOND(0, 1_000),
        MILLISECOND(0, 1);

        private final long months;
        private final long millis;

        Unit(long months, long millis) {
            this.months = months;
            this.millis = millis;
        }
    }

    private final Source source;
    private final Terminals terminals;

    IntervalBuilder(Source source) {
        this.source = source;
        this.terminals = new Terminals(source);
    }

    Expression.IntervalLiteral literal(IntervalLiteralContext node) {
        String amount =
                node.STRING_VALUE() == null ? node.INTEGER_VALUE().getText() : Terminals.string(node.STRING_VALUE());
        String text = amount
                + (node.intervalUnit() == null ? "" : " " + node.intervalUnit().getText());
        Span span = source.span(node);
        Matcher part = PART.matcher(text.toUpperCase(Locale.ROOT));
        long months = 0;
        long millis = 0;
        try {
            do {
                if (!part.lookingAt()) {
                    throw malformed(span);
                }
                BigDecimal count = new BigDecimal(part.group(1));
                Unit unit = Unit.valueOf(part.group(2).replaceFirst("S$", ""));
                months = Math.addExact(
                        months, count.multiply(BigDecimal.valueOf(unit.months)).longValueExact());
                millis = Math.addExact(
                        millis, count.multiply(BigDecimal.valueOf(unit.millis)).longValueExact());
                part.region(part.end(), part.regionEnd());
            } while (part.regionStart() < part.regionEnd());
        } catch (ArithmeticException | IllegalArgumentException badPart) {
            throw malformed(span);
        }
        return new Expression.IntervalLiteral(months, millis, span);
    }

    private static SqlException malformed(Span span) {
        return SqlException.at(span, ErrorCode.INVALID_LITERAL)
                .because("the interval is malformed, too long, or not a whole number of months and milliseconds")
                .hint("Write INTERVAL '5' MINUTE or INTERVAL '1 day 12 hours'. The units go from MILLISECOND to YEAR.");
    }

    static String print(Expression.IntervalLiteral interval) {
        List<String> parts = new ArrayList<>();
        if (interval.months() != 0) {
            parts.add(inLargestUnit(interval.months(), unit -> unit.months));
        }
        if (interval.millis() != 0 || parts.isEmpty()) {
            parts.add(inLargestUnit(interval.millis(), unit -> unit.millis));
        }
        return "INTERVAL '" + (parts.size() == 1 ? parts.get(0).replace(" ", "' ") : String.join(" ", parts) + "'");
    }

    private static String inLargestUnit(long amount, ToLongFunction<Unit> length) {
        Unit largest = Stream.of(Unit.values())
                .filter(unit -> length.applyAsLong(unit) > 0 && amount % length.applyAsLong(unit) == 0)
                .findFirst()
                .orElseThrow();
        return amount / length.applyAsLong(largest) + " " + largest;
    }

    Frame frame(FrameContext node) {
        return new Frame(
                node.ROWS() != null ? Frame.Unit.ROWS : Frame.Unit.RANGE,
                bound(node.first),
                bound(node.last),
                source.span(node));
    }

    private Frame.Bound bound(@Nullable FrameBoundContext node) {
        if (node == null || node.CURRENT() != null) {
            return new Frame.Bound(Frame.Side.CURRENT_ROW, null);
        }
        Expression offset = null;
        if (node.INTEGER_VALUE() != null) {
            offset = terminals.number(null, node.getStart());
        } else if (node.interval() != null) {
            offset = new Expression.IntervalLiteral(
                    0, terminals.interval(node.interval()).toMillis(), source.span(node.interval()));
        } else if (node.intervalLiteral() != null) {
            offset = literal(node.intervalLiteral());
        }
        return new Frame.Bound(node.PRECEDING() != null ? Frame.Side.PRECEDING : Frame.Side.FOLLOWING, offset);
    }
}
