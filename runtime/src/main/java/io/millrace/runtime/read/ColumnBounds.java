package io.millrace.runtime.read;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.expr.Evaluator;
import io.millrace.runtime.expr.ExpressionCompiler;
import io.millrace.runtime.row.ByteWriter;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.RowCodec;
import io.millrace.runtime.row.Text;
import io.millrace.runtime.state.KeyRange;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** The bounds on one column of a {@link TableRead}. One that is NULL or fails narrows nothing. */
final class ColumnBounds {
    /** No encoded column starts with this byte or a greater one. */
    private static final byte[] ABOVE_ALL = {(byte) 0xFF};

    private static final int TEXT_END_BYTES = 2;

    private record Bound(Expr condition, Evaluator value) {
        boolean isLower() {
            return !(condition instanceof Expr.Comparison test)
                    || test.operator() != Expr.Comparison.Operator.LESS_OR_EQUAL;
        }

        boolean isUpper() {
            return condition instanceof Expr.Like || !isLower();
        }
    }

    private final List<Bound> bounds;
    private final Row cell = new Row(1);

    ColumnBounds(List<Expr> conditions, Row arguments) {
        ExpressionCompiler quiet = new ExpressionCompiler(failure -> {}, arguments);
        this.bounds = conditions.stream()
                .map(condition -> new Bound(
                        condition, quiet.evaluator(condition.children().get(1))))
                .toList();
    }

    /** For a column that is held as a long, as is the next. */
    long least() {
        return values(Bound::isLower).max().orElse(Long.MIN_VALUE);
    }

    long greatest() {
        return values(Bound::isUpper).min().orElse(Long.MAX_VALUE);
    }

    private LongStream values(Predicate<Bound> side) {
        return bounds.stream().filter(side).filter(this::evaluate).mapToLong(bound -> cell.getLong(0));
    }

    private boolean evaluate(Bound bound) {
        bound.value().evaluate(cell, cell, 0);
        return !cell.isNull(0);
    }

    /** The encoded keys that have these bytes before the column, and may meet its bounds. */
    KeyRange after(ByteWriter earlierColumns) {
        byte[] from = {};
        byte[] to = ABOVE_ALL;
        for (Bound bound : bounds) {
            if (evaluate(bound)) {
                KeyRange at = encoded(bound);
                from = bound.isLower() && Arrays.compareUnsigned(at.from(), from) > 0 ? at.from() : from;
                to = bound.isUpper() && Arrays.compareUnsigned(at.to(), to) < 0 ? at.to() : to;
            }
        }
        return new KeyRange(
                new ByteWriter().write(earlierColumns).write(from).toArray(),
                new ByteWriter().write(earlierColumns).write(to).toArray());
    }

    /** The encodings of the values that are at the bound. */
    private KeyRange encoded(Bound bound) {
        SqlType type = bound.condition().children().get(1).type();
        int cut = 0;
        if (type.kind() == SqlType.Kind.DOUBLE && cell.getDouble(0) == 0) {
            cell.setDouble(0, bound.isLower() ? -0.0 : 0.0);
        } else if (type.kind() == SqlType.Kind.STRING) {
            String text = cell.getText(0).toString();
            int plain = plainLength(text, bound.condition());
            cell.setObject(0, Text.of(text.substring(0, plain)));
            cut = plain < text.length() ? TEXT_END_BYTES : 0;
        }
        ByteWriter bytes = RowCodec.forKey(List.of(type), List.of(0)).write(cell, new ByteWriter());
        bytes.setLength(bytes.length() - cut);
        return KeyRange.prefixedBy(bytes);
    }

    /**
     * How much of the text counts as a prefix: a pattern up to its first special character, and any text up to where the
     * order of UTF-16, which comparisons follow, leaves that of the stored UTF-8.
     */
    private static int plainLength(String text, Expr condition) {
        String special = condition instanceof Expr.Like like ? "%_" + Objects.toString(like.escape(), "") : "";
        int length = 0;
        while (length < text.length()
                && text.charAt(length) < Character.MIN_SURROGATE
                && special.indexOf(text.charAt(length)) < 0) {
            length++;
        }
        return length;
    }
}
