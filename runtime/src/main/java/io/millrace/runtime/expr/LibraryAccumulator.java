package io.millrace.runtime.expr;

import static java.util.Objects.requireNonNull;

import io.millrace.extension.Aggregator;
import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.expr.Conversions;
import io.millrace.planner.function.Functions;
import io.millrace.planner.function.Overload;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import java.util.List;

/** Runs an {@link Aggregator}. Its one column is the aggregator's state. */
final class LibraryAccumulator implements Accumulator {
    private final Aggregator<Object, Object, Object> aggregator;
    private final Conversions.Conversion adoption;
    private final SqlType type;
    private final SqlType stateType;
    private final List<SqlType> inputTypes;
    private final int argument;
    private final int slot;

    LibraryAccumulator(AggregateCall call, int argument, List<SqlType> inputTypes, int slot) {
        Overload overload = Functions.installed().overloadOf(call);
        Aggregator<Object, Object, Object> made = overload.aggregator(call.settings());
        this.aggregator =
                overload.isExtension() ? new GuardedAggregator(made, overload, call, inputTypes.get(argument)) : made;
        this.adoption = JavaValues.of(overload).result(overload.javaResult(), call.type());
        this.type = call.type();
        this.stateType = call.stateTypes().get(0);
        this.inputTypes = inputTypes;
        this.argument = argument;
        this.slot = slot;
    }

    @Override
    public void initialize(Row state) {
        state.set(slot, stateType, aggregator.initial());
    }

    @Override
    public void add(Row state, Row input) {
        state.set(slot, stateType, aggregator.add(read(state, slot), input.get(argument, inputTypes.get(argument))));
    }

    @Override
    public void retract(Row state, Row input) {
        Aggregator.Retracting<Object, Object, Object> retracting =
                (Aggregator.Retracting<Object, Object, Object>) aggregator;
        state.set(
                slot, stateType, retracting.retract(read(state, slot), input.get(argument, inputTypes.get(argument))));
    }

    @Override
    public void merge(Row state, Row later, int shift) {
        Aggregator.Merging<Object, Object, Object> merging = (Aggregator.Merging<Object, Object, Object>) aggregator;
        state.set(slot, stateType, merging.merge(read(state, slot), read(later, slot + shift)));
    }

    @Override
    public void result(Row state, Row output, int column) {
        output.set(column, type, adoption.applyNullable(aggregator.result(read(state, slot))));
    }

    private Object read(Row row, int column) {
        return requireNonNull(row.get(column, stateType), "the state of an aggregate is NULL");
    }
}
