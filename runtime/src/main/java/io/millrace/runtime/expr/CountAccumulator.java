package io.millrace.runtime.expr;

import io.millrace.runtime.row.Row;

/** COUNT. Its one column is the count. */
record CountAccumulator(int argument, int count) implements Accumulator {
    @Override
    public void initialize(Row state) {
        state.setLong(count, 0);
    }

    @Override
    public void add(Row state, Row input) {
        state.setLong(count, state.getLong(count) + weight(input));
    }

    @Override
    public void retract(Row state, Row input) {
        state.setLong(count, state.getLong(count) - weight(input));
    }

    private int weight(Row input) {
        return argument != Accumulators.NO_COLUMN && input.isNull(argument) ? 0 : 1;
    }

    @Override
    public void merge(Row state, Row later, int shift) {
        state.setLong(count, state.getLong(count) + later.getLong(count + shift));
    }

    @Override
    public void result(Row state, Row output, int column) {
        output.setLong(column, state.getLong(count));
    }
}
