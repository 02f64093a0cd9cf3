package io.millrace.planner.analyze;

import io.millrace.planner.expr.Expr;
import io.millrace.planner.plan.PlanNode;
import io.millrace.planner.plan.Within;
import io.millrace.sql.ast.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds in a join's conditions how far apart the event times of two streams' rows can be. */
final class TimeRange {
    /** A side's event time, plus a constant. */
    private record Time(boolean left, long offsetMillis) {}

    private final Rows both;
    private final PlanNode left;
    private final PlanNode right;
    /** The least and the greatest that the right row's time minus the left row's can be. */
    private long least = -Within.FOR_EVER;

    private long greatest = Within.FOR_EVER;

    private TimeRange(Rows both, PlanNode left, PlanNode right) {
        this.both = both;
        this.left = left;
        this.right = right;
    }

    /** Null unless both ends are bounded. The range may be wider than the conditions, which still apply. */
    static @Nullable Within in(List<Expression> conditions, Rows both, PlanNode left, PlanNode right) {
        TimeRange range = new TimeRange(both, left, right);
        conditions.forEach(range::narrow);
        return range.least == -Within.FOR_EVER || range.greatest == Within.FOR_EVER
                ? null
                : Windows.between(Math.max(0, -range.least), Math.max(0, range.greatest));
    }

    private void narrow(Expression condition) {
        if (condition instanceof Expression.Between between && !between.negated()) {
            atMost(between.low(), between.value());
            atMost(between.value(), between.high());
        } else if (condition instanceof Expression.Comparison compared) {
            switch (compared.operator()) {
                case LESS, LESS_OR_EQUAL -> atMost(compared.left(), compared.right());
                case GREATER, GREATER_OR_EQUAL -> atMost(compared.right(), compared.left());
                case EQUAL -> {
                    atMost(compared.left(), compared.right());
                    atMost(compared.right(), compared.left());
                }
                default -> {}
            }
        }
    }

    private void atMost(Expression lower, Expression upper) {
        Time low = time(lower);
        Time high = time(upper);
        if (low == null || high == null || low.left() == high.left()) {
            return;
        }
        if (low.left()) {
            least = Math.max(least, low.offsetMillis() - high.offsetMillis());
        } else {
            greatest = Math.min(greatest, high.offsetMillis() - low.offsetMillis());
        }
    }

    private @Nullable Time time(Expression expression) {
        if (expression instanceof Expression.Arithmetic sum) {
            boolean adds = sum.operator() == Expression.Arithmetic.Operator.ADD;
            boolean lengthFirst = adds && length(sum.left()) != null;
            Long length = length(lengthFirst ? sum.left() : sum.right());
            Time base = length == null || !(adds || sum.operator() == Expression.Arithmetic.Operator.SUBTRACT)
                    ? null
                    : time(lengthFirst ? sum.right() : sum.left());
            return base == null || length == null
                    ? null
                    : new Time(base.left(), base.offsetMillis() + (adds ? length : -length));
        }
        if (!(expression instanceof Expression.Column || expression instanceof Expression.Call)) {
            return null;
        }
        Expr value = both.analyze(expression);
        int leftWidth = left.traits().schema().size();
        boolean ofLeft = value.columns().length() <= leftWidth;
        return Lineage.isEventTime(ofLeft ? left : right, ofLeft ? value : Columns.shifted(value, -leftWidth))
                ? new Time(ofLeft, 0)
                : null;
    }

    /** Lengths are kept short enough that no sum of them overflows. */
    private static @Nullable Long length(Expression expression) {
        long millis = expression instanceof Expression.IntegerLiteral number
                ? number.value()
                : expression instanceof Expression.IntervalLiteral interval && interval.months() == 0
                        ? interval.millis()
                        : Long.MAX_VALUE;
        return millis > -(1L << 48) && millis < 1L << 48 ? millis : null;
    }
}
