package io.millrace.runtime.expr;

import io.millrace.runtime.row.Row;

/** A call with FILTER, which sees only the rows whose {@code condition} column is true. */
record FilteredAccumulator(int condition, Accumulator inner) implements Accumulator {
    private boolean passes(Row input) {
        return !input.isNull(condition) && input.getLong(condition) != 0;
    }

    @Override
    public void initialize(Row state) {
        inner.initialize(state);
    }

    @Override
    public void add(Row state, Row input) {
        if (passes(input)) {
            inner.add(state, input);
        }
    }

    @Override
    public void retract(Row state, Row input) {
        if (passes(input)) {
            inner.retract(state, input);
        }
    }

    @Override
    public boolean ignores(Row state, Row input) {
        return !passes(input) || inner.ignores(state, input);
    }

    @Override
    public void merge(Row state, Row later, int shift) {
        inner.merge(state, later, shift);
    }

    @Override
    public void result(Row state, Row output, int column) {
        inner.result(state, output, column);
    }
}
