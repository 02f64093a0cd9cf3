package io.millrace.runtime.expr;

import io.millrace.extension.Aggregator;
import io.millrace.planner.expr.AggregateCall;
import io.millrace.planner.function.builtin.CollectingAggregates;
import io.millrace.planner.type.SqlType;
import io.millrace.runtime.row.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call with DISTINCT whose last column lists the values that it has had, as COLLECT_SET would. */
final class GatheringAccumulator implements Accumulator {
    private final Aggregator<Object, List<Object>, List<Object>> set = CollectingAggregates.collectSet();
    private final Accumulator inner;
    private final List<Integer> arguments;
    private final SqlType type;
    private final int values;
    private final Row single = new Row(1);

    GatheringAccumulator(AggregateCall call, int offset) {
        int last = call.stateTypes().size() - 1;
        this.arguments = call.arguments();
        this.type = ((SqlType.ArrayType) call.stateTypes().get(last)).element();
        this.values = offset + last;
        this.inner = Accumulators.create(call.plain().withArguments(List.of(0)), List.of(type), offset);
    }

    @Override
    public void initialize(Row state) {
        inner.initialize(state);
        state.setObject(values, set.initial());
    }

    @Override
    public void add(Row state, Row input) {
        offer(state, input.get(arguments.get(0), type));
    }

    @SuppressWarnings("unchecked") // An ARRAY column holds a list.
    private void offer(Row state, @Nullable Object value) {
        List<Object> had = (List<Object>) state.getObject(values);
        List<Object> has = set.add(had, value);
        if (has.size() > had.size()) {
            state.setObject(values, has);
            single.set(0, type, value);
            inner.add(state, single);
        }
    }

    @Override
    public void retract(Row state, Row input) {
        throw new IllegalStateException("gathered values have no counts");
    }

    @Override
    public void merge(Row state, Row later, int shift) {
        for (Object value : (List<?>) later.getObject(values + shift)) {
            offer(state, value);
        }
    }

    @Override
    public void result(Row state, Row output, int column) {
        inner.result(state, output, column);
    }
}
