package io.millrace.runtime.expr;

import io.millrace.extension.EvaluationException;
import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.DecimalType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.Row;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * SUM or AVG. The first column is the total and the second the count of values. Integers have a third, the multiples of
 * 2^64 that the total has lost, so that it is exact in whatever order rows come. A SUM whose setting gives the result
 * for no values has only the total, and its integers wrap.
 */
abstract class TotalAccumulator implements Accumulator {
    final SqlType type;
    final boolean averages;
    final int total;
    final int count;
    final boolean counts;
    private final int argument;
    private final @Nullable Object resultOfNothing;

    private TotalAccumulator(AggregateCall call, boolean averages, int argument, int offset) {
        this.type = call.type();
        this.averages = averages;
        this.argument = argument;
        total = offset;
        count = offset + 1;
        counts = call.stateTypes().size() > 1;
        resultOfNothing = call.settings().isEmpty()
                ? null
                : ExpressionCompiler.constant(call.settings().get(0));
    }

    static Accumulator create(AggregateCall call, boolean averages, int argument, int offset) {
        return switch (call.stateTypes().get(0).kind()) {
            case DOUBLE ->
                call.stateTypes().size() > 2
                        ? new OfRecoveringDoubles(call, averages, argument, offset)
                        : new OfDoubles(call, averages, argument, offset);
            case DECIMAL -> new OfDecimals(call, averages, argument, offset);
            default -> new OfIntegers(call, averages, argument, offset);
        };
    }

    abstract void clear(Row state);

    abstract void include(Row state, Row source, int column, boolean negated);

    abstract void finish(Row state, Row output, int column);

    @Override
    public final void initialize(Row state) {
        clear(state);
        if (counts) {
            state.setLong(count, 0);
        }
    }

    @Override
    public final void add(Row state, Row input) {
        if (!input.isNull(argument)) {
            include(state, input, argument, false);
            if (counts) {
                state.setLong(count, state.getLong(count) + 1);
            }
        }
    }

    @Override
    public final void retract(Row state, Row input) {
        if (!input.isNull(argument)) {
            include(state, input, argument, true);
            if (counts) {
                state.setLong(count, state.getLong(count) - 1);
            }
        }
    }

    @Override
    public void merge(Row state, Row later, int shift) {
        include(state, later, total + shift, false);
        if (counts) {
            state.setLong(count, state.getLong(count) + later.getLong(count + shift));
        }
    }

    @Override
    public final void result(Row state, Row output, int column) {
        if (counts && state.getLong(count) == 0) {
            output.set(column, type, resultOfNothing);
        } else {
            finish(state, output, column);
        }
    }

    private static final class OfIntegers extends TotalAccumulator {
        private static final double TWO_TO_THE_64 = 0x1p64;

        private final int lost;
        private final boolean narrow;

        OfIntegers(AggregateCall call, boolean averages, int argument, int offset) {
            super(call, averages, argument, offset);
            lost = offset + 2;
            narrow = type.kind() == Kind.INTEGER;
        }

        @Override
        void clear(Row state) {
            state.setLong(total, 0);
            if (counts) {
                state.setLong(lost, 0);
            }
        }

        @Override
        void include(Row state, Row source, int column, boolean negated) {
            long before = state.getLong(total);
            long value = source.getLong(column);
            long after = negated ? before - value : before + value;
            state.setLong(total, after);
            boolean wrapped = ((before ^ after) & (negated ? before ^ value : value ^ after)) < 0;
            if (wrapped && counts) {
                state.setLong(lost, state.getLong(lost) + (after < 0 ? 1 : -1));
            }
        }

        @Override
        public void merge(Row state, Row later, int shift) {
            super.merge(state, later, shift);
            if (counts) {
                state.setLong(lost, state.getLong(lost) + later.getLong(lost + shift));
            }
        }

        @Override
        void finish(Row state, Row output, int column) {
            long sum = state.getLong(total);
            if (averages) {
                output.setDouble(column, (state.getLong(lost) * TWO_TO_THE_64 + sum) / state.getLong(count));
            } else if (counts && state.getLong(lost) != 0) {
                throw new EvaluationException("the SUM does not fit BIGINT; CAST its argument to a DECIMAL");
            } else {
                output.setLong(column, narrow ? (int) sum : sum);
            }
        }
    }

    private static final class OfDoubles extends TotalAccumulator {
        OfDoubles(AggregateCall call, boolean averages, int argument, int offset) {
            super(call, averages, argument, offset);
        }

        @Override
        void clear(Row state) {
            state.setDouble(total, 0);
        }

        @Override
        void include(Row state, Row source, int column, boolean negated) {
            double value = source.getDouble(column);
            // Taking out the last value also takes out what rounding, or a NaN, has left behind.
            boolean emptied = negated && counts && state.getLong(count) == 1;
            state.setDouble(total, emptied ? 0 : state.getDouble(total) + (negated ? -value : value));
        }

        @Override
        void finish(Row state, Row output, int column) {
            output.setDouble(column, averages ? state.getDouble(total) / state.getLong(count) : state.getDouble(total));
        }
    }

    /**
     * A value that is taken back leaves no trace, even if it was huge or not finite. The total is of the finite values;
     * what rounding drops from it is kept aside, and returned when a value goes. A NaN counts as both infinities.
     */
    private static final class OfRecoveringDoubles extends TotalAccumulator {
        private final int dropped;
        private final int above;
        private final int below;

        OfRecoveringDoubles(AggregateCall call, boolean averages, int argument, int offset) {
            super(call, averages, argument, offset);
            dropped = offset + 2;
            above = offset + 3;
            below = offset + 4;
        }

        @Override
        void clear(Row state) {
            state.setDouble(total, 0);
            state.setDouble(dropped, 0);
            state.setLong(above, 0);
            state.setLong(below, 0);
        }

        @Override
        void include(Row state, Row source, int column, boolean negated) {
            double value = source.getDouble(column);
            if (!Double.isFinite(value)) {
                int step = negated ? -1 : 1;
                state.setLong(above, state.getLong(above) + (value < 0 ? 0 : step));
                state.setLong(below, state.getLong(below) + (value > 0 ? 0 : step));
            } else if (!negated) {
                increase(state, value);
            } else if (state.getLong(count) == 1) {
                state.setDouble(total, 0);
                state.setDouble(dropped, 0);
            } else {
                increase(state, -value);
                double returned = state.getDouble(dropped);
                state.setDouble(dropped, 0);
                increase(state, returned);
            }
        }

        private void increase(Row state, double value) {
            double before = state.getDouble(total);
            double after = before + value;
            state.setDouble(total, after);
            if (Double.isFinite(after)) {
                double taken = after - before;
                state.setDouble(dropped, state.getDouble(dropped) + ((before - (after - taken)) + (value - taken)));
            }
        }

        @Override
        public void merge(Row state, Row later, int shift) {
            super.merge(state, later, shift);
            state.setDouble(dropped, state.getDouble(dropped) + later.getDouble(dropped + shift));
            state.setLong(above, state.getLong(above) + later.getLong(above + shift));
            state.setLong(below, state.getLong(below) + later.getLong(below + shift));
        }

        @Override
        void finish(Row state, Row output, int column) {
            double sum = state.getDouble(total)
                    + (state.getLong(above) > 0 ? Double.POSITIVE_INFINITY : 0)
                    + (state.getLong(below) > 0 ? Double.NEGATIVE_INFINITY : 0);
            output.setDouble(column, averages ? sum / state.getLong(count) : sum);
        }
    }

    private static final class OfDecimals extends TotalAccumulator {
        private final BigDecimal zero;

        OfDecimals(AggregateCall call, boolean averages, int argument, int offset) {
            super(call, averages, argument, offset);
            zero = BigDecimal.ZERO.setScale(((DecimalType) call.stateTypes().get(0)).scale());
        }

        @Override
        void clear(Row state) {
            state.setObject(total, zero);
        }

        @Override
        void include(Row state, Row source, int column, boolean negated) {
            BigDecimal value = (BigDecimal) source.getObject(column);
            state.setObject(total, ((BigDecimal) state.getObject(total)).add(negated ? value.negate() : value));
        }

        @Override
        void finish(Row state, Row output, int column) {
            DecimalType decimal = (DecimalType) type;
            BigDecimal sum = (BigDecimal) state.getObject(total);
            if (averages) {
                output.setObject(
                        column,
                        sum.divide(BigDecimal.valueOf(state.getLong(count)), decimal.scale(), RoundingMode.HALF_UP));
            } else if (sum.precision() > decimal.precision()) {
                throw new EvaluationException("the SUM " + sum.toPlainString() + " does not fit " + type
                        + "; CAST its argument to a wider DECIMAL");
            } else {
                output.setObject(column, sum);
            }
        }
    }
}
