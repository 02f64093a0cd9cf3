package io.millrace.runtime.expr;

import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Kind;
import io.millrace.runtime.row.Row;
import io.millrace.runtime.row.Text;
import java.util.Arrays;

/** MIN or MAX. Its one column is the best value so far. NaN counts as the greatest DOUBLE. */
final class ExtremeAccumulator implements Accumulator {
    private final boolean heldAsLong;
    private final boolean doubles;
    private final boolean greatest;
    private final int argument;
    private final int best;

    ExtremeAccumulator(SqlType type, boolean greatest, int argument, int best) {
        this.heldAsLong = Row.heldAsLong(type);
        this.doubles = type.kind() == Kind.DOUBLE;
        this.greatest = greatest;
        this.argument = argument;
        this.best = best;
    }

    @Override
    public void initialize(Row state) {
        state.setNull(best);
    }

    @Override
    public void add(Row state, Row input) {
        offer(state, input, argument);
    }

    @Override
    public void retract(Row state, Row input) {
        throw new IllegalStateException("MIN and MAX do not retract");
    }

    @Override
    public boolean ignores(Row state, Row input) {
        // -0.0 and 0.0 count as one value where values are counted.
        return input.isNull(argument)
                || ((greatest ? -1 : 1) * order(input, argument, state) > 0
                        && !(doubles && input.getDouble(argument) == state.getDouble(best)));
    }

    @Override
    public void merge(Row state, Row later, int shift) {
        offer(state, later, best + shift);
    }

    private void offer(Row state, Row source, int column) {
        if (source.isNull(column) || !(state.isNull(best) || beats(source, column, state))) {
            return;
        }
        if (heldAsLong) {
            state.setLong(best, source.getLong(column));
        } else if (source.getObject(column) instanceof Text text) {
            // Text shares the array of its whole record, which the state must not keep alive.
            byte[] own = Arrays.copyOfRange(text.bytes(), text.offset(), text.offset() + text.length());
            state.setObject(best, Text.of(own, 0, own.length, text.isPlain()));
        } else {
            state.setObject(best, source.getObject(column));
        }
    }

    private boolean beats(Row source, int column, Row state) {
        int order = order(source, column, state);
        return greatest ? order > 0 : order < 0;
    }

    private int order(Row source, int column, Row state) {
        if (doubles) {
            return Double.compare(source.getDouble(column), state.getDouble(best));
        }
        return heldAsLong
                ? Long.compare(source.getLong(column), state.getLong(best))
                : Ordering.compare(source.getObject(column), state.getObject(best));
    }

    @Override
    public void result(Row state, Row output, int column) {
        output.copy(column, state, best);
    }
}
